package dev.weir.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Calls {@link App#serve} at a fixed rate. Arguments: {@code CALLS_PER_SECOND SECONDS
 * START_TIME_FILE}. It starts at the time that is written to the file. It prints the number of
 * calls that threw anything but a rejection, the maximum latency, and the time at which each
 * admitted call began to run, in microseconds from the start.
 */
public final class FixedRateCallerMain {
  static final String READY = "ready";

  private static final int THREAD_COUNT = 8;

  private final AtomicLong nextCallIndex = new AtomicLong();
  private final AtomicLong errorCount = new AtomicLong();
  private final AtomicLong maxLatencyMicros = new AtomicLong();
  private final Queue<Long> admissionTimesMicros = new ConcurrentLinkedQueue<>();

  private FixedRateCallerMain() {}

  static long getEpochMicros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  public static void main(String[] args) throws Exception {
    long callsPerSecond = Long.parseLong(args[0]);
    long callCount = callsPerSecond * Long.parseLong(args[1]);
    Path startTimeFile = Path.of(args[2]);
    // Warm up with a separate key, so that classes are loaded and the measured key is unused.
    for (int i = 0; i < 200; i++) {
      BenchmarkChecks.isRejected(() -> App.serve("warm-up"));
    }
    System.out.println(READY);
    BenchmarkChecks.waitUntil("the start time file existed", () -> Files.exists(startTimeFile));
    long startMicros = Long.parseLong(Files.readString(startTimeFile));

    FixedRateCallerMain caller = new FixedRateCallerMain();
    Thread[] threads = new Thread[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
      threads[i] = new Thread(() -> caller.makeCalls(startMicros, callsPerSecond, callCount));
      threads[i].start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    String times =
        caller.admissionTimesMicros.stream()
            .map(timeMicros -> " " + timeMicros)
            .collect(Collectors.joining());
    System.out.println(caller.errorCount + " " + caller.maxLatencyMicros + times);
  }

  private void makeCalls(long startMicros, long callsPerSecond, long callCount) {
    for (long callIndex; (callIndex = nextCallIndex.getAndIncrement()) < callCount; ) {
      for (long remainingMicros;
          (remainingMicros =
                  startMicros + callIndex * 1_000_000 / callsPerSecond - getEpochMicros())
              > 0; ) {
        LockSupport.parkNanos(remainingMicros * 1000);
      }
      long callStartMicros = getEpochMicros();
      try {
        if (!BenchmarkChecks.isRejected(() -> App.serve("client"))) {
          admissionTimesMicros.add(getEpochMicros() - startMicros);
        }
      } catch (RuntimeException e) {
        errorCount.incrementAndGet();
      }
      maxLatencyMicros.accumulateAndGet(getEpochMicros() - callStartMicros, Math::max);
    }
  }
}
