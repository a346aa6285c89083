package dev.weir.bench;

import com.alibaba.csp.sentinel.Entry;
import com.alibaba.csp.sentinel.EntryType;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.system.SystemRule;
import com.alibaba.csp.sentinel.slots.system.SystemRuleManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.catalina.LifecycleException;

/**
 * A Tomcat with the default 200 threads, whose bottleneck is either a simulated connection pool or
 * a CPU-bound handler.
 */
public final class BottleneckServer extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final int POOL_SIZE = 10;
  private static final long QUERY_NANOS = 20_000_000;
  private static final int CPU_ITERATIONS = 5_000_000;

  /** Cost multipliers that calls use round-robin, so a few hundred calls give a stable p99. */
  private static final double[] COST_FACTORS =
      new Random(1).doubles(100, -0.6, 0.6).map(Math::exp).toArray();

  private final Semaphore pool = new Semaphore(POOL_SIZE, true);
  private final AtomicInteger callCount = new AtomicInteger();
  private final boolean hasSentinel;

  private BottleneckServer(boolean hasSentinel) {
    this.hasSentinel = hasSentinel;
  }

  static List<String> getProgramArguments(boolean hasSentinel) {
    List<String> programArguments =
        new ArrayList<>(
            BenchmarkFiles.getTomcatArguments(
                BottleneckServer.class, "com.alibaba.csp:sentinel-core"));
    programArguments.add(Boolean.toString(hasSentinel));
    return programArguments;
  }

  public static void main(String[] args) throws LifecycleException {
    boolean hasSentinel = Boolean.parseBoolean(args[0]);
    if (hasSentinel) {
      SystemRule rule = new SystemRule();
      rule.setHighestCpuUsage(0.8);
      rule.setHighestSystemLoad(2.5 * Runtime.getRuntime().availableProcessors());
      SystemRuleManager.loadRules(List.of(rule));
    }
    OkServer.runServer(new BottleneckServer(hasSentinel));
  }

  @Override
  @SuppressWarnings("try")
  protected void service(HttpServletRequest request, HttpServletResponse response) {
    try (Entry entry = hasSentinel ? SphU.entry("all", EntryType.IN) : null) {
      double costFactor = COST_FACTORS[callCount.getAndIncrement() % COST_FACTORS.length];
      if (request.getRequestURI().equals("/pool")) {
        simulateQuery(costFactor);
      } else {
        response.setIntHeader("X-Result", consumeCpu(costFactor));
      }
    } catch (BlockException e) {
      response.setStatus(429);
    }
  }

  private void simulateQuery(double costFactor) {
    pool.acquireUninterruptibly();
    try {
      long endNanos = System.nanoTime() + (long) (costFactor * QUERY_NANOS);
      while (endNanos - System.nanoTime() > 0) {
        LockSupport.parkNanos(endNanos - System.nanoTime());
      }
    } finally {
      pool.release();
    }
  }

  private static int consumeCpu(double costFactor) {
    int bits = 1;
    for (int iteration = (int) (costFactor * CPU_ITERATIONS); iteration > 0; iteration--) {
      bits ^= bits << 13;
      bits ^= bits >>> 17;
      bits ^= bits << 5;
    }
    return bits;
  }
}
