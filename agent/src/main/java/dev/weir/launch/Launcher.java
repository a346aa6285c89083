package dev.weir.launch;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The jar's entry points. All other classes are in a class loader that is invisible to the
 * application.
 */
public final class Launcher {
  /** Retained, so that a later attach reaches the running agent. */
  private static @Nullable AgentClassLoader loader;

  private Launcher() {}

  /**
   * The JVM aborts if this throws. Reports to stderr, because Weir's logger may have failed to
   * start.
   */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    try {
      start("dev.weir.boot.AgentStarter", argument, instrumentation);
    } catch (Throwable e) {
      System.err.println(
          "[ERROR] weir - could not start, so the app runs unprotected: "
              + (e instanceof InvocationTargetException ? e.getCause() : e));
    }
  }

  public static void agentmain(@Nullable String argument, Instrumentation instrumentation)
      throws IOException, URISyntaxException, ReflectiveOperationException {
    start("dev.weir.boot.DynamicAttachStarter", argument, instrumentation);
  }

  private static synchronized void start(
      String entryClassName, @Nullable String argument, Instrumentation instrumentation)
      throws IOException, URISyntaxException, ReflectiveOperationException {
    File jar = getAgentJar();
    if (loader == null) {
      loader = new AgentClassLoader(jar);
    }
    loader
        .loadClass(entryClassName)
        .getMethod("start", String.class, File.class, Instrumentation.class)
        .invoke(null, argument, jar, instrumentation);
  }

  public static void main(String[] arguments)
      throws IOException, URISyntaxException, ReflectiveOperationException {
    Object exitStatus =
        new AgentClassLoader(getAgentJar())
            .loadClass("dev.weir.cli.Cli")
            .getMethod("run", String[].class)
            .invoke(null, (Object) arguments);
    System.exit((Integer) exitStatus);
  }

  private static File getAgentJar() throws URISyntaxException {
    return new File(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
