package dev.weir.cli.attach;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether a process is safe to attach to. The JDK starts an attach by sending SIGQUIT, which
 * terminates any process other than a JVM that handles it.
 */
final class AttachTargetValidator {
  private static final Path PROC_DIRECTORY = Paths.get("/proc");
  private static final long SIGQUIT_BIT = 1 << 2;

  private AttachTargetValidator() {}

  /** Returns why attaching to {@code pid} is unsafe, or null if it is safe. */
  static @Nullable String findValidationError(long pid) {
    if (!Files.exists(PROC_DIRECTORY.resolve("self/maps"))) {
      // Without Linux's /proc, the only evidence is the hsperfdata file that jps uses.
      String directory = "hsperfdata_" + System.getProperty("user.name");
      return Files.exists(Paths.get(System.getProperty("java.io.tmpdir"), directory, "" + pid))
          ? null
          : "it is not a JVM of this user's; jps lists them";
    }
    try {
      List<String> status = readProcFile(pid, "status");
      if (!getStatusField(status, "Tgid:").equals(Long.toString(pid))) {
        return "that is a thread of process "
            + getStatusField(status, "Tgid:")
            + "; give the process's id";
      }
      if (readProcFile(pid, "maps").stream().noneMatch(line -> line.contains("/libjvm.so"))) {
        return "it is not a JVM; jps lists them";
      }
      String caughtSignalMask = getStatusField(status, "SigCgt:");
      if ((Long.parseLong(caughtSignalMask.substring(caughtSignalMask.length() - 1), 16)
              & SIGQUIT_BIT)
          == 0) {
        return "it is still starting, or runs with -Xrs; try again, or restart it with -javaagent";
      }
      return null;
    } catch (NoSuchFileException e) {
      return "there is no such process; jps lists the JVMs";
    } catch (IOException e) {
      // Access to the process's /proc files was denied.
      return "it belongs to another user; run this as that user";
    }
  }

  private static List<String> readProcFile(long pid, String file) throws IOException {
    return Files.readAllLines(
        PROC_DIRECTORY.resolve(pid + "/" + file), StandardCharsets.ISO_8859_1);
  }

  private static String getStatusField(List<String> status, String name) {
    return status.stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(name.length()).trim())
        .findFirst()
        .orElse("0");
  }
}
