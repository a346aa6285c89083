package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Several JVMs that make calls under one shared limit. Times are relative to their common start.
 */
final class FleetRun implements AutoCloseable {
  private static final long MICROS_PER_SECOND = 1_000_000;

  long errorCount;
  long maxLatencyMicros;

  private final List<ForkedJvm> jvms = new ArrayList<>();
  private long startMicros;
  private long[] admissionTimesMicros = {};

  /**
   * Starts one JVM for each of {@code callRates}, and returns shortly before they begin to call.
   */
  void startJvms(Path rulesFile, int durationSeconds, int... callRates) throws IOException {
    Path startTimeFile =
        Files.createTempDirectory(BenchmarkFiles.getTempDirectory(), "fleet").resolve("start");
    for (int rate : callRates) {
      List<String> programArguments =
          List.of(
              "-cp",
              BenchmarkFiles.CLASS_PATH,
              FixedRateCallerMain.class.getName(),
              Integer.toString(rate),
              Integer.toString(durationSeconds),
              startTimeFile.toString());
      jvms.add(new ForkedJvm(List.of(BenchmarkFiles.getAgentOption(rulesFile)), programArguments));
    }
    for (ForkedJvm jvm : jvms) {
      jvm.readLineAfter(FixedRateCallerMain.READY);
    }
    // Align the start to a whole second, which is where a fixed window starts.
    startMicros =
        (FixedRateCallerMain.getEpochMicros() + MICROS_PER_SECOND * 3 / 2)
            / MICROS_PER_SECOND
            * MICROS_PER_SECOND;
    Files.move(
        Files.writeString(startTimeFile.resolveSibling("next"), Long.toString(startMicros)),
        startTimeFile);
  }

  void sleepUntil(double second) throws InterruptedException {
    Thread.sleep(
        Math.max(
            0,
            (startMicros
                    + (long) (second * MICROS_PER_SECOND)
                    - FixedRateCallerMain.getEpochMicros())
                / 1000));
  }

  void awaitResults() throws IOException {
    LongStream.Builder times = LongStream.builder();
    for (ForkedJvm jvm : jvms) {
      long[] values =
          Arrays.stream(jvm.readLineAfter("").split(" ", -1)).mapToLong(Long::parseLong).toArray();
      errorCount += values[0];
      maxLatencyMicros = Math.max(maxLatencyMicros, values[1]);
      Arrays.stream(values).skip(2).forEach(times);
    }
    admissionTimesMicros = times.build().sorted().toArray();
    checkState(admissionTimesMicros.length > 0, "no call was admitted");
  }

  int countAdmitted(int fromSecond, int toSecond) {
    return (int)
        Arrays.stream(admissionTimesMicros)
            .filter(timeMicros ->
                timeMicros >= fromSecond * MICROS_PER_SECOND
                    && timeMicros < toSecond * MICROS_PER_SECOND)
            .count();
  }

  /** Returns the maximum number of admitted calls in any sliding window of one second. */
  int getPeakCallsPerSecond() {
    int maxCount = 0;
    for (int firstIndex = 0, lastIndex = 0; lastIndex < admissionTimesMicros.length; lastIndex++) {
      while (admissionTimesMicros[lastIndex] - admissionTimesMicros[firstIndex]
          >= MICROS_PER_SECOND) {
        firstIndex++;
      }
      maxCount = Math.max(maxCount, lastIndex - firstIndex + 1);
    }
    return maxCount;
  }

  @Override
  public void close() {
    jvms.forEach(ForkedJvm::close);
  }
}
