package dev.weir.event;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Logs a warning about an unsupported rule setting once, rather than on every call. */
public final class OneTimeWarnings {
  private static final int MAX_WARNINGS = 1000;
  private static final Set<String> LOGGED_WARNINGS = ConcurrentHashMap.newKeySet();

  private OneTimeWarnings() {}

  public static void warnOnce(String message) {
    if (LOGGED_WARNINGS.size() < MAX_WARNINGS && LOGGED_WARNINGS.add(message)) {
      AgentLogger.warn(message);
    }
  }
}
