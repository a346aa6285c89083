package dev.weir.weave;

/** Methods to weave. */
public final class WeavingSample {
  public static Object concatArguments(
      boolean z, char c, byte b, short s, int i, float f, long j, double d, int[] array) {
    return "" + z + c + b + s + i + f + j + d + array.length;
  }

  public static int divide(int divisor) {
    try {
      return 12 / divisor;
    } catch (ArithmeticException e) {
      return (new int[0])[divisor];
    }
  }

  public static boolean identity(boolean value) {
    return value;
  }

  public static char identity(char value) {
    return value;
  }

  public static byte identity(byte value) {
    return value;
  }

  public static short identity(short value) {
    return value;
  }

  public static int identity(int value) {
    return value;
  }

  public static float identity(float value) {
    return value;
  }

  public static long identity(long value) {
    return value;
  }

  public static double identity(double value) {
    return value;
  }

  public static String identity(String value) {
    return value;
  }

  private WeavingSample() {}
}
