package dev.weir.boot;

import java.io.File;
import java.io.IOException;

/**
 * Detects programs that load Weir only because {@code JAVA_TOOL_OPTIONS} is set for an application.
 * They must work even if the rules file is invalid, and must not take the application's resources.
 */
final class JdkToolDetector {
  private static final String[] JDK_TOOL_PACKAGES = {
    "com.sun.tools.",
    "jdk.javadoc.",
    "jdk.jfr.",
    "jdk.tools.",
    "sun.jvm.hotspot.",
    "sun.security.tools.",
    "sun.tools."
  };

  /** {@code java App.java} runs an application with a main class in this package. */
  private static final String SOURCE_LAUNCHER_PACKAGE = "com.sun.tools.javac.launcher.";

  private JdkToolDetector() {}

  /** Returns whether this JVM runs a JDK tool or a command of {@code agentJar}. */
  static boolean isRunningTool(File agentJar) throws IOException {
    String command = System.getProperty("sun.java.command", "") + " ";
    String program = command.substring(0, command.indexOf(' '));
    // The main class may be prefixed with a module name.
    String mainClass = program.substring(program.indexOf('/') + 1);
    for (String toolPackage : JDK_TOOL_PACKAGES) {
      if (mainClass.startsWith(toolPackage)) {
        return !mainClass.startsWith(SOURCE_LAUNCHER_PACKAGE);
      }
    }
    // With -jar, the command and the class path both begin with the jar.
    String firstClassPathEntry =
        System.getProperty("java.class.path", "").split(File.pathSeparator, -1)[0];
    return command.startsWith(firstClassPathEntry + " ")
        && new File(firstClassPathEntry).getCanonicalFile().equals(agentJar.getCanonicalFile());
  }
}
