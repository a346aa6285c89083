package dev.weir.bench;

import java.io.File;
import java.util.List;
import java.util.function.Predicate;

/**
 * Compares {@code auto} with Netflix's concurrency-limits on simulated servers, in simulated time.
 */
final class SimulationSuite implements Suite {
  @Override
  public String getName() {
    return "simulation";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    // Only a forked JVM may have the agent's classes on its class path.
    String classPath =
        BenchmarkFiles.CLASS_PATH + File.pathSeparator + BenchmarkFiles.AGENT_CLASS_PATH;
    for (String part : List.of("table", "plot")) {
      if (rowFilter.test(part)) {
        String mainClassName =
            "dev.weir.bench." + (part.equals("table") ? "SimulationTable" : "LoadPlot");
        try (ForkedJvm jvm =
            new ForkedJvm(List.of(), List.of("-cp", classPath, mainClassName, runMode.name()))) {
          jvm.forwardOutput();
        }
      }
    }
  }
}
