package dev.weir.discovery;

import dev.weir.guard.metrics.PeakLoadRecorder;
import dev.weir.rule.TargetType;
import java.util.List;

/** A route, host or database that the application uses, and its recorded load. */
public final class ObservedEndpoint {
  public final TargetType target;
  public final PeakLoadRecorder peaks;

  /**
   * For a route, its HTTP method followed by its {@link PathSegments}. Otherwise one part: a
   * pattern that matches only this endpoint.
   */
  final List<String> parts;

  ObservedEndpoint(TargetType target, List<String> parts, PeakLoadRecorder peaks) {
    this.target = target;
    this.parts = parts;
    this.peaks = peaks;
  }

  /** Returns false for a path that has only returned 4xx, such as those that scanners probe. */
  boolean hasValidTraffic() {
    return peaks.getCallCount() > (target.isServer() ? peaks.getDeclinedCount() : 0);
  }
}
