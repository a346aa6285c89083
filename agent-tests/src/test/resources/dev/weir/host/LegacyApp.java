/** Written for Java 1.1, whose compilers emitted a subroutine for each finally block. */
public class LegacyApp {
  private static int attemptCount;
  private static int cleanupCount;

  public static void main(String[] arguments) throws Exception {
    java.io.BufferedReader input =
        new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
    LegacyApp app = new LegacyApp();
    for (String line; (line = input.readLine()) != null; ) {
      attemptCount = cleanupCount = 0;
      String outcome;
      try {
        if (line.equals("lean")) {
          outcome = String.valueOf(app.lean(20L));
        } else if (line.equals("full")) {
          outcome = String.valueOf(full("key", 1.5));
        } else if (line.equals("replayable")) {
          outcome = app.replayable(new int[] {7})[0];
        } else {
          outcome = String.valueOf(fallingBack());
        }
      } catch (RuntimeException e) {
        outcome = e.getClass().getName();
      }
      System.out.println(line + " -> " + outcome + ", cleaned " + cleanupCount);
    }
  }

  synchronized long lean(long number) {
    try {
      synchronized (LegacyApp.class) {
        while (number < 42) {
          number += 11;
        }
        return number;
      }
    } finally {
      cleanupCount++;
    }
  }

  static double full(String key, double number) {
    try {
      try {
        return key == null ? 0 : 2 * number;
      } finally {
        key = null;
      }
    } finally {
      cleanupCount++;
    }
  }

  private String[] replayable(int[] numbers) {
    try {
      if (attemptCount++ == 0) {
        throw new IllegalStateException();
      }
      return new String[] {"number " + numbers[0]};
    } finally {
      cleanupCount++;
    }
  }

  static int fallingBack() {
    try {
      throw new IllegalStateException();
    } finally {
      cleanupCount++;
    }
  }
}
