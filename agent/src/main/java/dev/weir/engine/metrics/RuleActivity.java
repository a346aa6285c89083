package dev.weir.engine.metrics;

import dev.weir.event.AgentLogger;
import dev.weir.guard.Permit;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A rule's rejections, policy events and skips, which are counted even without an admin port. */
public abstract class RuleActivity {
  /** A count, and how much of it {@link RuleSummaryLogger} has logged. */
  public static final class Counter {
    private final LongAdder total = new LongAdder();
    private long loggedCount;

    public long takeUnloggedCount() {
      long previousCount = loggedCount;
      loggedCount = total.sum();
      return loggedCount - previousCount;
    }
  }

  public final String name;
  private final RuleSummaryLogger summaryLogger;

  public final Counter rejectedCounter = new Counter();
  public final Counter observedRejectionCounter = new Counter();

  /** One of the rejections that are not yet logged. */
  public volatile @Nullable RejectionSample sampleRejection;

  /** Whether anything is not yet logged. */
  volatile boolean hasUnloggedEvents;

  private final Map<PolicyEvent, Counter> eventCounters = new ConcurrentHashMap<>(0);
  private final Map<SkippedAction, LongAdder> skipCounts = new ConcurrentHashMap<>(0);
  private final Set<Map.Entry<SkippedAction, SkipReason>> loggedSkips =
      ConcurrentHashMap.newKeySet(0);

  /** Whether {@link RuleSummaryLogger} is tracking this rule. */
  final AtomicBoolean isTrackedByLogger = new AtomicBoolean();

  private final Set<BooleanSupplier> scheduledReports = ConcurrentHashMap.newKeySet(0);

  protected RuleActivity(String name, RuleSummaryLogger summaryLogger) {
    this.name = name;
    this.summaryLogger = summaryLogger;
  }

  public void countRejection(
      RejectionSample rejection, boolean isObserved, Permit.@Nullable Origin origin) {
    (isObserved ? observedRejectionCounter : rejectedCounter).total.increment();
    if (sampleRejection == null) {
      rejection.traceId = origin == null ? null : origin.getTraceId();
      sampleRejection = rejection;
    }
    notifySummaryLogger();
  }

  public void countEvent(PolicyEvent event) {
    eventCounters.computeIfAbsent(event, key -> new Counter()).total.increment();
    notifySummaryLogger();
  }

  public long getEventCount(PolicyEvent event) {
    Counter counter = eventCounters.get(event);
    return counter == null ? 0 : counter.total.sum();
  }

  /** Counts the skip, and logs the first for each action and reason. */
  public void countSkip(SkippedAction action, SkipReason reason) {
    skipCounts.computeIfAbsent(action, key -> new LongAdder()).increment();
    if (loggedSkips.add(new SimpleImmutableEntry<>(action, reason))) {
      AgentLogger.warn("rule '" + name + "' " + reason.describe(action));
    }
  }

  public long getSkipCount(SkippedAction action) {
    LongAdder count = skipCounts.get(action);
    return count == null ? 0 : count.sum();
  }

  private void notifySummaryLogger() {
    if (!hasUnloggedEvents) {
      hasUnloggedEvents = true;
    }
    summaryLogger.trackRule(this);
  }

  /** Returns a text such as {@code 3 retries} for each kind of event since the previous call. */
  List<String> takeUnloggedEvents() {
    List<String> descriptions = new ArrayList<>();
    for (PolicyEvent event : PolicyEvent.values()) {
      Counter counter = eventCounters.get(event);
      long count = counter == null ? 0 : counter.takeUnloggedCount();
      if (count > 0) {
        descriptions.add(count + " " + (count == 1 ? event.singularName : event.pluralName));
      }
    }
    return descriptions;
  }

  /** Runs {@code report} with each summary, until it returns false. */
  public void scheduleReport(BooleanSupplier report) {
    scheduledReports.add(report);
    summaryLogger.trackRule(this);
  }

  boolean hasScheduledReports() {
    return !scheduledReports.isEmpty();
  }

  void runReports() {
    for (BooleanSupplier report : new ArrayList<>(scheduledReports)) {
      // Removed first, so that a guard which schedules it meanwhile adds it again.
      scheduledReports.remove(report);
      if (report.getAsBoolean()) {
        scheduledReports.add(report);
      }
    }
  }
}
