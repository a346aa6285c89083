package dev.weir.discovery;

import dev.weir.guard.metrics.PeakLoadRecorder;
import dev.weir.rule.TargetType;
import dev.weir.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records the routes, hosts and databases that the application uses, in bounded memory. For each it
 * stores the value that {@code valueFactory} creates from the {@link ObservedEndpoint}. A lookup
 * returns null for a call that is not recorded.
 */
public final class EndpointRegistry<T> {
  /** Applies to each target type separately. */
  static final int MAX_ADDRESSES = 200;

  private static final int MAX_ADDRESS_LENGTH = 500;

  private final Clock clock;
  private final long startNanos;
  private final Function<ObservedEndpoint, T> valueFactory;
  private final Queue<ObservedEndpoint> endpoints = new ConcurrentLinkedQueue<>();
  private final Map<TargetType, RouteTree<T>> routesByTarget = new ConcurrentHashMap<>();
  private final Map<TargetType, Map<String, T>> addressesByTarget = new ConcurrentHashMap<>();
  private volatile boolean overflowed;

  public EndpointRegistry(Clock clock, Function<ObservedEndpoint, T> valueFactory) {
    this.clock = clock;
    this.valueFactory = valueFactory;
    startNanos = clock.getNanos();
  }

  public @Nullable T getOrAddRoute(TargetType target, String method, String path) {
    RouteTree<T> routes = routesByTarget.get(target);
    if (routes == null) {
      routes =
          routesByTarget.computeIfAbsent(
              target, unused -> new RouteTree<>(parts -> registerEndpoint(target, parts)));
    }
    return routes.getOrAddRoute(method, path);
  }

  /** {@code address} is a host with its port, or a database's label. */
  public @Nullable T getOrAddAddress(TargetType target, String address) {
    Map<String, T> valuesByAddress = addressesByTarget.get(target);
    if (valuesByAddress == null) {
      valuesByAddress =
          addressesByTarget.computeIfAbsent(target, unused -> new ConcurrentHashMap<>());
    }
    T existing = valuesByAddress.get(address);
    if (existing != null) {
      return existing;
    }
    if (valuesByAddress.size() >= MAX_ADDRESSES) {
      overflowed = true;
      return null;
    }
    return isLiteralPattern(target, address)
        ? valuesByAddress.computeIfAbsent(
            address, newAddress -> registerEndpoint(target, Collections.singletonList(newAddress)))
        : null;
  }

  /** Returns whether {@code address}, parsed as a pattern, matches only itself. */
  private static boolean isLiteralPattern(TargetType target, String address) {
    if (address.length() > MAX_ADDRESS_LENGTH || address.contains("*")) {
      return false;
    }
    try {
      return !(target.isHttp() && address.contains("/"))
          && target.parsePattern(address).toString().equals(address);
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private T registerEndpoint(TargetType target, List<String> parts) {
    ObservedEndpoint endpoint = new ObservedEndpoint(target, parts, new PeakLoadRecorder(clock));
    endpoints.add(endpoint);
    return valueFactory.apply(endpoint);
  }

  /** Returns a rules file for the traffic recorded so far. */
  public String generateRulesFile() {
    return new RulesFileGenerator(new ArrayList<>(endpoints))
        .generateText(clock.getNanos() - startNanos, overflowed);
  }
}
