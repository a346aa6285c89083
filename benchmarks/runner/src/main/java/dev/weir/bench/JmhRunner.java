package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs one JMH benchmark in its own fork. Any exception in the fork fails the run. */
final class JmhRunner {
  /**
   * Time and allocation per call. {@code errorNanos} is half of JMH's 99.9% confidence interval.
   */
  record Score(double nanos, double errorNanos, double bytes) {
    String formatTime() {
      return MarkdownTable.formatCell(nanos)
          + (Double.isNaN(errorNanos) ? "" : " ± " + MarkdownTable.formatCell(errorNanos));
    }
  }

  private ChainedOptionsBuilder options;
  private final List<String> jvmOptions = new ArrayList<>(BenchmarkFiles.withFixedHeap());
  private String classPath = TargetJdk.getClassPath();

  JmhRunner(Class<?> benchmark, RunMode runMode) throws IOException {
    TimeValue iterationTime = TimeValue.milliseconds(runMode.select(20, 150, 200));
    options =
        new OptionsBuilder()
            .include(Pattern.quote(benchmark.getName()))
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .jvm(TargetJdk.getToolPath("java"))
            .warmupIterations(runMode.select(0, 4, 5))
            .warmupTime(iterationTime)
            .measurementIterations(runMode.select(1, 3, 6))
            .measurementTime(iterationTime)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .output(BenchmarkFiles.getTempDirectory().resolve("jmh.log").toString());
    // Sentinel logs to several directories, all under user.home.
    jvmOptions.add("-Duser.home=" + BenchmarkFiles.getTempDirectory());
  }

  JmhRunner configure(UnaryOperator<ChainedOptionsBuilder> customizer) {
    options = customizer.apply(options);
    return this;
  }

  JmhRunner param(String name, Object value) {
    options.param(name, value.toString());
    return this;
  }

  JmhRunner jvmOptions(List<String> additionalOptions) {
    jvmOptions.addAll(additionalOptions);
    return this;
  }

  JmhRunner appendClassPath(String entries) {
    classPath += File.pathSeparator + entries;
    return this;
  }

  Score run() throws IOException, RunnerException {
    // JMH has no option for a fork's class path: it copies this property.
    System.setProperty("java.class.path", classPath);
    PrintStream originalOut = System.out;
    PrintStream originalErr = System.err;
    // JMH forwards the fork's output, which would be interleaved with the tables.
    try (PrintStream log =
        new PrintStream(BenchmarkFiles.getTempDirectory().resolve("fork.log").toFile(), UTF_8)) {
      System.setOut(log);
      System.setErr(log);
      return toScore(
          new Runner(options.jvmArgsAppend(jvmOptions.toArray(String[]::new)).build()).runSingle());
    } finally {
      System.setOut(originalOut);
      System.setErr(originalErr);
    }
  }

  private static Score toScore(RunResult result) {
    // Use the median, because the profiler attributes tear-down allocations to the last iteration.
    double bytes =
        result.getSecondaryResults().get("gc.alloc.rate.norm").getStatistics().getPercentile(50);
    return new Score(
        result.getPrimaryResult().getScore(), result.getPrimaryResult().getScoreError(), bytes);
  }
}
