package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.sun.management.ThreadMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Calls one server sequentially through a {@link Fetcher}. For each input line {@code PAYLOAD
 * MILLIS}, it prints the calls per second, and the CPU microseconds and allocated bytes per call
 * over all threads. If a call fails, it prints the root cause instead.
 */
public final class ClientLoop {
  private static final ThreadMXBean THREAD_BEAN =
      (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private ClientLoop() {}

  public static void main(String[] args) throws Exception {
    Fetcher client =
        Class.forName(args[0]).asSubclass(Fetcher.class).getDeclaredConstructor().newInstance();
    BufferedReader commandReader = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String command; (command = commandReader.readLine()) != null; ) {
      String[] fields = command.split(" ", -1);
      try {
        System.out.println(
            measureCalls(client, args[1], Payload.valueOf(fields[0]), Long.parseLong(fields[1])));
      } catch (Exception e) {
        System.out.println(Throwables.getRootCause(e));
      }
    }
    System.exit(0);
  }

  private static String measureCalls(
      Fetcher client, String origin, Payload payload, long durationMillis) throws Exception {
    String url = origin + payload.getPath();
    Map<String, String> headers = payload.createHeaders();
    long[] threadIds = THREAD_BEAN.getAllThreadIds();
    long[] bytesBefore = THREAD_BEAN.getThreadAllocatedBytes(threadIds);
    long[] cpuNanosBefore = THREAD_BEAN.getThreadCpuTime(threadIds);
    long startNanos = System.nanoTime();
    long elapsedNanos;
    double callCount = 0;
    do {
      if (client.fetch(url, headers) != payload.bodyBytes) {
        throw new IllegalStateException("the response body length differs from payload.bodyBytes");
      }
      callCount++;
      elapsedNanos = System.nanoTime() - startNanos;
    } while (elapsedNanos < durationMillis * 1_000_000);
    double cpuMicros = sumIncreases(cpuNanosBefore, THREAD_BEAN.getThreadCpuTime(threadIds)) / 1e3;
    long allocatedBytes = sumIncreases(bytesBefore, THREAD_BEAN.getThreadAllocatedBytes(threadIds));
    return callCount * 1e9 / elapsedNanos
        + " "
        + cpuMicros / callCount
        + " "
        + allocatedBytes / callCount;
  }

  /**
   * Sums the increase of each thread's counter. A thread that has exited reports -1 and is
   * excluded.
   */
  private static long sumIncreases(long[] before, long[] after) {
    return IntStream.range(0, before.length)
        .mapToLong(i -> Math.max(0, after[i] - before[i]))
        .sum();
  }
}
