package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * A workload and its implementations, with Weir's first. Implementations with the same name have
 * the same configuration.
 */
final class Workload {
  static final class Implementation {
    final String name;
    final Function<Capacity, GuardedCall> factory;

    Implementation(String name, Function<Capacity, GuardedCall> factory) {
      this.name = name;
      this.factory = factory;
    }
  }

  private static final Implementation UNGUARDED =
      new Implementation("Bare method", capacity -> App::run);
  private static final Implementation FAILSAFE_BURSTY =
      new Implementation("Failsafe bursty", FailsafePeer::createBurstyLimiter);
  private static final Implementation SENTINEL_FLOW =
      new Implementation("Sentinel flow", SentinelPeer::createLimiter);

  static final List<Workload> ALL =
      ImmutableList.of(
          new Workload(
              "limit",
              ImmutableSet.of(GuardKind.LIMIT),
              createWeirImplementation("token bucket", capacity -> formatLimit(capacity, "")),
              new Implementation("Resilience4j limiter", Resilience4jPeer::createLimiter),
              new Implementation("Bucket4j", Bucket4jPeer::createLimiter),
              FAILSAFE_BURSTY,
              new Implementation("Guava", GuavaPeer::createLimiter),
              SENTINEL_FLOW),
          new Workload(
              "breaker",
              ImmutableSet.of(GuardKind.BREAKER),
              createWeirImplementation("breaker", capacity -> "breaker = on"),
              new Implementation(
                  "Resilience4j breaker", capacity -> Resilience4jPeer.createBreaker()),
              new Implementation("Failsafe breaker", capacity -> FailsafePeer.createBreaker()),
              new Implementation("Sentinel breaker", capacity -> SentinelPeer.createBreaker()),
              new Implementation(
                  "Resilience4j breaker, no time window",
                  capacity -> Resilience4jPeer.createCountBasedBreaker()),
              new Implementation(
                  "Failsafe breaker, no time window",
                  capacity -> FailsafePeer.createCountBasedBreaker())),
          new Workload(
              "all three",
              EnumSet.allOf(GuardKind.class),
              createWeirImplementation(
                  "all three",
                  capacity ->
                      formatLimit(capacity, "")
                          + ", breaker = on, concurrency = "
                          + capacity.getMaxConcurrency()),
              new Implementation("Resilience4j all three", Resilience4jPeer::createAllGuards),
              new Implementation("Sentinel all three", SentinelPeer::createAllGuards)),
          new Workload(
              "rule off",
              ImmutableSet.of(),
              new Implementation(
                  WeirRules.NAME + " off",
                  capacity -> replaceRejectingRule("run", "limit = 0/s, mode = off")),
              UNGUARDED),
          new Workload(
              "rule removed",
              ImmutableSet.of(),
              new Implementation(
                  WeirRules.NAME + " removed",
                  capacity -> replaceRejectingRule("serve", "limit = 0/s")),
              UNGUARDED),
          createAlgorithmWorkload(
              "leaky-bucket",
              new Implementation("Failsafe smooth", FailsafePeer::createSmoothLimiter)),
          createAlgorithmWorkload("fixed-window", FAILSAFE_BURSTY),
          createAlgorithmWorkload("sliding-window", SENTINEL_FLOW),
          new Workload(
              "warm-up",
              ImmutableSet.of(GuardKind.LIMIT),
              createWeirImplementation(
                  "warm-up", capacity -> formatLimit(capacity, "warm-up = 1s")),
              new Implementation("Guava warm-up", GuavaPeer::createWarmUpLimiter)));

  final String name;
  final Set<GuardKind> guards;
  final List<Implementation> implementations;

  private Workload(String name, Set<GuardKind> guards, Implementation... implementations) {
    this.name = name;
    this.guards = guards;
    this.implementations = ImmutableList.copyOf(implementations);
  }

  private static Workload createAlgorithmWorkload(String name, Implementation peer) {
    return new Workload(
        name,
        ImmutableSet.of(GuardKind.LIMIT),
        createWeirImplementation(name, capacity -> formatLimit(capacity, "algorithm = " + name)),
        peer);
  }

  private static Implementation createWeirImplementation(
      String name, Function<Capacity, String> guards) {
    return new Implementation(
        WeirRules.NAME + " " + name, capacity -> applyGuards(guards.apply(capacity)));
  }

  private static String formatLimit(Capacity capacity, String settings) {
    return "limit { rate = " + capacity.getRate() + "/s, " + settings + " }";
  }

  private static GuardedCall applyGuards(String guards) {
    WeirRules.replaceRule("run", guards);
    return App::run;
  }

  /** Replaces the rule that rejects {@link App#run} with one that does not affect it. */
  private static GuardedCall replaceRejectingRule(String methodName, String guards) {
    checkState(BenchmarkChecks.isRejected(() -> App.run(() -> 0)), "the method was never guarded");
    WeirRules.replaceRule(methodName, guards);
    return App::run;
  }
}
