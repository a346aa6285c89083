package dev.weir.config;

import dev.weir.config.hocon.FileSnapshot;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.RuleSet;
import dev.weir.time.PeriodicThread;
import org.jspecify.annotations.Nullable;

/**
 * Polls a rules file and its includes, and reloads them once they have been unchanged for {@code
 * debounceMillis}.
 */
public final class RulesWatcher {
  /** Notified once for each new content, on the watcher's thread. */
  public interface Listener {
    void onRulesChanged(RuleSet rules);

    void onRulesRejected(InvalidRulesException exception);
  }

  private final RulesFile file;
  private final long debounceMillis;
  private final Listener listener;

  /** Content that differs from the last read, and may be partially written. */
  private @Nullable FileSnapshot pendingSnapshot;

  private long lastChangeMillis;

  public RulesWatcher(RulesFile file, long debounceMillis, Listener listener) {
    this.file = file;
    this.debounceMillis = debounceMillis;
    this.listener = listener;
  }

  /** Starts a thread that reports changes since the last {@link RulesFile#read}. */
  public PeriodicThread start() {
    PeriodicThread thread =
        new PeriodicThread(
            "watcher",
            debounceMillis / 2 + 1,
            new PeriodicThread.InterruptibleTask() {
              @Override
              public void run() {
                poll(System.nanoTime() / 1_000_000);
              }
            });
    thread.start();
    return thread;
  }

  void poll(long nowMillis) {
    FileSnapshot knownSnapshot = pendingSnapshot == null ? file.getLastSnapshot() : pendingSnapshot;
    if (!knownSnapshot.isCurrent()) {
      restartDebounce(knownSnapshot.rereadFiles(), nowMillis);
    } else if (pendingSnapshot != null && nowMillis - lastChangeMillis >= debounceMillis) {
      pendingSnapshot = null;
      reload(knownSnapshot, nowMillis);
    }
  }

  private void restartDebounce(FileSnapshot snapshot, long nowMillis) {
    pendingSnapshot = snapshot;
    lastChangeMillis = nowMillis;
  }

  private void reload(FileSnapshot stableSnapshot, long nowMillis) {
    FileSnapshot readSnapshot = new FileSnapshot();
    try {
      RuleSet rules = file.read(readSnapshot);
      if (recordIfChanged(readSnapshot, stableSnapshot, nowMillis)) {
        listener.onRulesChanged(rules);
      }
    } catch (InvalidRulesException e) {
      if (recordIfChanged(readSnapshot, stableSnapshot, nowMillis)) {
        listener.onRulesRejected(e);
      }
    } catch (RuntimeException | Error e) {
      // Otherwise content that causes an internal error in a reader would be read again at every
      // poll. The read may have failed before it opened any file, so readSnapshot cannot be
      // watched.
      file.setLastSnapshot(stableSnapshot);
      throw e;
    }
  }

  private boolean recordIfChanged(
      FileSnapshot readSnapshot, FileSnapshot stableSnapshot, long nowMillis) {
    // A file changed just before the read, or the read found a new include.
    if (!stableSnapshot.containsAll(readSnapshot)) {
      restartDebounce(readSnapshot, nowMillis);
      return false;
    }
    boolean isUnchanged = file.getLastSnapshot().containsAll(readSnapshot);
    file.setLastSnapshot(readSnapshot);
    return !isUnchanged;
  }
}
