package dev.weir.guard.circuitbreaker;

import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.PartitionReader;
import dev.weir.guard.Guard;
import dev.weir.guard.GuardContext;
import dev.weir.guard.GuardType;
import dev.weir.rule.GuardSpec;
import dev.weir.rule.Rule;
import java.util.Collections;
import java.util.List;

/** The {@code breaker} guard type. */
public final class CircuitBreakerType extends GuardType {
  public CircuitBreakerType() {
    super(CircuitBreakerSpec.NAME, 100);
  }

  @Override
  public boolean isEnabled(ConfigNode setting) {
    return !setting.isOff();
  }

  @Override
  public List<GuardSpec> readSpecs(ConfigNode setting, PartitionReader partitionReader) {
    return Collections.singletonList(CircuitBreakerReader.read(setting, partitionReader));
  }

  @Override
  public boolean usesFailureSettings(List<GuardSpec> specs) {
    return true;
  }

  @Override
  public List<CircuitBreaker> createGuards(
      Rule rule, boolean isObserved, List<Guard> previousGuards, GuardContext context) {
    CircuitBreakerSpec spec = rule.listGuards(CircuitBreakerSpec.class).get(0);
    CircuitBreaker previous =
        previousGuards.isEmpty() ? null : (CircuitBreaker) previousGuards.get(0);
    CircuitBreaker.Listener listener =
        previous == null ? CircuitBreakerLogger.createListener(this, context) : previous.listener;
    return Collections.singletonList(
        new CircuitBreaker(spec, context.getClock(), listener, previous));
  }

  @Override
  public boolean publishesEvents() {
    return true;
  }
}
