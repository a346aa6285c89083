package dev.weir.engine.metrics;

import dev.weir.event.AgentLogger;
import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.guard.GuardType;
import dev.weir.rule.text.TextFormat;
import dev.weir.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Logs rejections, timeouts and other policy events as summaries: the first within a second, then
 * one per rule every ten seconds. It also publishes an event when a rule starts or stops rejecting,
 * and runs the reports that guards have scheduled.
 */
public final class RuleSummaryLogger implements Runnable {
  public static final long TICK_INTERVAL_NANOS = 1_000_000_000L;
  private static final long SUMMARY_INTERVAL_NANOS = 10 * TICK_INTERVAL_NANOS;
  private static final long IDLE_TIMEOUT_NANOS = 60 * TICK_INTERVAL_NANOS;

  /** The remaining rules keep their counts, and are logged first in the next tick. */
  private static final int MAX_LINES_PER_TICK = 10;

  private final Clock clock;
  private final Executor writeExecutor;

  /** Whether a tick is being written. Standard error may block, and ticks must not pile up. */
  private final AtomicBoolean isWriting = new AtomicBoolean();

  private volatile boolean isIdle = true;
  private final Queue<RuleActivity> newRules = new ConcurrentLinkedQueue<>();
  private List<Entry> entries = new ArrayList<>();

  public RuleSummaryLogger(Clock clock, Executor writeExecutor) {
    this.clock = clock;
    this.writeExecutor = writeExecutor;
  }

  void trackRule(RuleActivity activity) {
    if (!activity.isTrackedByLogger.get()
        && activity.isTrackedByLogger.compareAndSet(false, true)) {
      newRules.add(activity);
    }
  }

  @Override
  public void run() {
    if ((!isIdle || !newRules.isEmpty()) && isWriting.compareAndSet(false, true)) {
      writeExecutor.execute(() -> {
        try {
          writeSummaries(SUMMARY_INTERVAL_NANOS);
        } finally {
          isWriting.set(false);
        }
      });
    }
  }

  /** Logs every pending summary, whether or not it is due. */
  public void flush() {
    writeSummaries(0);
  }

  private synchronized void writeSummaries(long intervalNanos) {
    long nowNanos = clock.getNanos();
    for (RuleActivity activity; (activity = newRules.poll()) != null; ) {
      entries.add(new Entry(activity, nowNanos));
    }
    List<Entry> retainedEntries = new ArrayList<>();
    List<Entry> loggedEntries = new ArrayList<>();
    for (Entry entry : entries) {
      if (loggedEntries.size() < MAX_LINES_PER_TICK
          && entry.tryLogSummary(nowNanos, intervalNanos)) {
        loggedEntries.add(entry);
      } else if (loggedEntries.size() == MAX_LINES_PER_TICK || !entry.tryRemoveIdle(nowNanos)) {
        retainedEntries.add(entry);
      }
    }
    retainedEntries.addAll(loggedEntries);
    entries = retainedEntries;
    isIdle = retainedEntries.isEmpty();
  }

  private final class Entry {
    private final RuleActivity activity;
    private long lastLineNanos;
    private long lastReportNanos;
    private long lastRejectionNanos;
    private boolean hasLogged;
    private boolean isRejecting;

    Entry(RuleActivity activity, long nowNanos) {
      this.activity = activity;
      lastLineNanos = nowNanos;
      lastReportNanos = nowNanos;
    }

    boolean tryLogSummary(long nowNanos, long intervalNanos) {
      if (nowNanos - lastReportNanos >= intervalNanos) {
        lastReportNanos = nowNanos;
        activity.runReports();
      }
      if (!activity.hasUnloggedEvents || (hasLogged && nowNanos - lastLineNanos < intervalNanos)) {
        return false;
      }
      activity.hasUnloggedEvents = false;
      RejectionSample sampleRejection = activity.sampleRejection;
      activity.sampleRejection = null;
      String intervalText =
          hasLogged
              ? " in " + Math.max(1, (nowNanos - lastLineNanos) / TICK_INTERVAL_NANOS) + "s"
              : "";
      if (sampleRejection != null) {
        lastRejectionNanos = nowNanos;
        logRejections(
            "rejected",
            activity.rejectedCounter.takeUnloggedCount(),
            intervalText,
            sampleRejection);
        logRejections(
            "would have rejected",
            activity.observedRejectionCounter.takeUnloggedCount(),
            intervalText,
            sampleRejection);
      }
      List<String> eventCounts = activity.takeUnloggedEvents();
      if (!eventCounts.isEmpty()) {
        AgentLogger.warn(
            "rule '" + activity.name + "' had " + String.join(", ", eventCounts) + intervalText);
      }
      lastLineNanos = nowNanos;
      hasLogged = true;
      return true;
    }

    private void logRejections(
        String verb, long callCount, String intervalText, RejectionSample sampleRejection) {
      if (callCount == 0) {
        return;
      }
      String line =
          ("rule '" + activity.name + "' " + verb + " " + TextFormat.formatCount(callCount, "call"))
              + (intervalText + ": " + sampleRejection.getReason());
      GuardType guardType = sampleRejection.getGuardType();
      if (isRejecting || (guardType != null && guardType.publishesEvents())) {
        AgentLogger.warn(line);
      } else {
        isRejecting = true;
        publishEvent(Event.Kind.REFUSALS_STARTED, line, sampleRejection.traceId);
      }
    }

    private void publishEvent(Event.Kind kind, String line, @Nullable String traceId) {
      EventPublisher.publish(Event.ofRule(kind, activity.name, line, traceId));
    }

    /**
     * Stops tracking a rule that has been idle for a minute and has no scheduled report. Returns
     * whether it did.
     */
    boolean tryRemoveIdle(long nowNanos) {
      if (isRejecting
          && nowNanos - lastRejectionNanos >= IDLE_TIMEOUT_NANOS
          && activity.sampleRejection == null) {
        isRejecting = false;
        publishEvent(
            Event.Kind.REFUSALS_STOPPED,
            "rule '" + activity.name + "' has rejected no calls for a minute",
            null);
      }
      if (nowNanos - lastLineNanos < IDLE_TIMEOUT_NANOS
          || isRejecting
          || activity.hasScheduledReports()) {
        return false;
      }
      activity.isTrackedByLogger.set(false);
      if (activity.hasUnloggedEvents || activity.hasScheduledReports()) {
        trackRule(activity);
      }
      return true;
    }
  }
}
