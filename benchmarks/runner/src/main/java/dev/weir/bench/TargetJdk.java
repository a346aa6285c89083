package dev.weir.bench;

import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The JDK on which measured JVMs are forked. The code that drives them runs on the current JDK. */
final class TargetJdk {
  /**
   * The last Java 8 compatible releases of the peer libraries whose current releases need a later
   * JDK.
   */
  private static final Libraries JAVA_8_PEERS =
      Libraries.of(
          "io.github.resilience4j:resilience4j-bulkhead:1.7.1",
          "io.github.resilience4j:resilience4j-circuitbreaker:1.7.1",
          "io.github.resilience4j:resilience4j-ratelimiter:1.7.1",
          "com.bucket4j:bucket4j_jdk8-core:8.10.1",
          "com.github.ben-manes.caffeine:caffeine:2.9.3");

  private static int version = Runtime.version().feature();
  private static Path home = Path.of(System.getProperty("java.home"));
  private static String classPath = BenchmarkFiles.CLASS_PATH;

  private TargetJdk() {}

  static void select(Jdk jdk) throws IOException {
    version = jdk.version;
    home = jdk.getHome();
    classPath =
        version >= 17
            ? BenchmarkFiles.CLASS_PATH
            : Libraries.toClassPath(List.of(JAVA_8_PEERS))
                + File.pathSeparator
                + BenchmarkFiles.CLASS_PATH;
  }

  static int getVersion() {
    return version;
  }

  static String getToolPath(String name) {
    return home.resolve("bin").resolve(name).toString();
  }

  /** Returns the class path of the benchmarks, with library versions that run on the target JDK. */
  static String getClassPath() {
    return classPath;
  }
}
