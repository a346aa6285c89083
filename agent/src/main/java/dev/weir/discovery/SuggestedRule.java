package dev.weir.discovery;

import dev.weir.guard.metrics.PeakLoadRecorder;
import dev.weir.rule.TargetType;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * One generated rule. Its values are summed over every endpoint that its pattern may match, as if
 * all their peaks had coincided, so it would have rejected none of their calls.
 */
final class SuggestedRule {
  /**
   * A factor of 2 would only just cover a peak that spans two of the one-second counting windows.
   */
  static final int HEADROOM_FACTOR = 3;

  private static final long MIN_LIMIT = 10;
  private static final long MIN_TIMEOUT_MILLIS = 1000;
  private static final int MAX_NAME_LENGTH = 60;

  final TargetType target;
  final String pattern;
  long callCount;

  private long inFlightCount;
  private long failureCount;
  private long peakCallsPerSecond;
  private long peakConcurrency;
  private long maxLatencyNanos;

  SuggestedRule(TargetType target, List<String> parts, List<ObservedEndpoint> endpoints) {
    this.target = target;
    pattern =
        target.isServer()
            ? parts.get(0) + " /" + String.join("/", parts.subList(1, parts.size()))
            : parts.get(0);
    for (ObservedEndpoint endpoint : endpoints) {
      if (endpoint.target == target && PathSegments.mayMatch(parts, endpoint.parts)) {
        addPeaks(endpoint.peaks);
      }
    }
  }

  private void addPeaks(PeakLoadRecorder peaks) {
    callCount += peaks.getCallCount();
    inFlightCount += peaks.getInFlightCount();
    failureCount += peaks.getFailureCount();
    peakCallsPerSecond += peaks.getPeakCallsPerSecond();
    peakConcurrency += peaks.getPeakConcurrency();
    maxLatencyNanos = Math.max(maxLatencyNanos, peaks.getMaxLatencyNanos());
  }

  /** Returns a name such as {@code get-orders-any} or {@code to-api-example-com-443}. */
  String generateName() {
    String name =
        ((target.isClient() && target.isHttp() ? "to-" : "") + pattern)
            .toLowerCase(Locale.ROOT)
            .replace("**", "all")
            .replace("*", "any")
            .replaceFirst(" /$", " root")
            .replaceAll("[^a-z0-9]+", "-");
    return name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)).replaceFirst("-$", "");
  }

  String toHocon(String name) {
    List<String> lines = new ArrayList<>();
    lines.add(target + " = " + HoconWriter.quote(pattern));
    lines.add("mode = observe");
    if (target.isServer()) {
      lines.add("limit = " + addHeadroom(peakCallsPerSecond, MIN_LIMIT) + "/s");
    }
    lines.add("concurrency = " + addHeadroom(peakConcurrency, MIN_LIMIT));
    if (!target.isServer()) {
      long maxLatencyMillis = TimeUnit.NANOSECONDS.toMillis(maxLatencyNanos) + 1;
      long timeoutNanos =
          TimeUnit.MILLISECONDS.toNanos(addHeadroom(maxLatencyMillis, MIN_TIMEOUT_MILLIS));
      lines.add(
          callCount > inFlightCount
              ? "timeout = " + TextFormat.formatDuration(timeoutNanos)
              : "# No call has ended yet to derive a timeout from.");
      lines.add(
          failureCount == 0
              ? "breaker = on"
              : "# breaker = on  # might have opened on those failures");
    }
    return "# "
        + formatStatistics()
        + "\n"
        + HoconWriter.formatMultiline(HoconWriter.formatKey(name) + " {", lines, "}");
  }

  private String formatStatistics() {
    return TextFormat.formatCount(callCount, "call")
        + (failureCount > 0 ? ", " + failureCount + " failed" : "")
        + (inFlightCount > 0 ? ", " + inFlightCount + " still running" : "")
        + ("; at most " + peakCallsPerSecond + " a second and " + peakConcurrency + " at once")
        + (callCount > inFlightCount
            ? "; slowest " + TextFormat.formatApproximateDuration(maxLatencyNanos)
            : "");
  }

  /** Rounds up to one significant digit, since the measurements are no more precise. */
  private static long addHeadroom(long peak, long minValue) {
    long required = Math.max(minValue, HEADROOM_FACTOR * peak);
    long magnitude = 1;
    while (required > 10 * magnitude) {
      magnitude *= 10;
    }
    return (required + magnitude - 1) / magnitude * magnitude;
  }
}
