package dev.weir.harness;

import java.io.BufferedReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** One output stream of a forked JVM. Indented lines belong to the entry above them. */
public final class ProcessOutput {
  private final List<String> entries = new ArrayList<>();
  private final Set<Integer> expectedIndexes = new HashSet<>();
  private final Thread readerThread;
  private boolean endOfStream;

  ProcessOutput(BufferedReader stream) {
    readerThread = new Thread(() -> readLines(stream));
    readerThread.setDaemon(true);
    readerThread.start();
  }

  /**
   * Waits for an entry that contains {@code text} and is not yet marked as expected, then marks and
   * returns it.
   */
  public String awaitEntry(String text) throws InterruptedException {
    return awaitEntry(text, Awaits.TIMEOUT);
  }

  public synchronized String awaitEntry(String text, Duration timeout) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    for (int index = 0; ; index++) {
      while (index == entries.size()) {
        long remainingNanos = deadlineNanos - System.nanoTime();
        if (endOfStream || remainingNanos <= 0) {
          throw new AssertionError(
              "No output entry contains '"
                  + text
                  + "'. Unmatched entries: "
                  + drainUnexpectedEntries());
        }
        TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
        // A continuation line may have been appended to the last entry.
        index = Math.max(0, index - 1);
      }
      if (entries.get(index).contains(text) && expectedIndexes.add(index)) {
        return entries.get(index);
      }
    }
  }

  /** Marks all entries that contain {@code text} as expected. There may be none. */
  public synchronized void ignoreEntries(String text) {
    IntStream.range(0, entries.size())
        .filter(i -> entries.get(i).contains(text))
        .forEach(expectedIndexes::add);
  }

  /**
   * Returns the entries that are not marked as expected, and marks them so that each is reported
   * once.
   */
  synchronized List<String> drainUnexpectedEntries() {
    return IntStream.range(0, entries.size())
        .filter(expectedIndexes::add)
        .mapToObj(entries::get)
        .toList();
  }

  public synchronized List<String> getEntries() {
    return List.copyOf(entries);
  }

  public String getText() {
    return String.join("\n", getEntries());
  }

  void awaitEndOfStream() throws InterruptedException {
    readerThread.join();
  }

  private void readLines(BufferedReader stream) {
    stream.lines().forEach(this::addLine);
    synchronized (this) {
      endOfStream = true;
      notifyAll();
    }
  }

  private synchronized void addLine(String line) {
    int lastIndex = entries.size() - 1;
    if (lastIndex >= 0 && (line.isEmpty() || Character.isWhitespace(line.charAt(0)))) {
      entries.set(lastIndex, entries.get(lastIndex) + "\n" + line);
    } else {
      entries.add(line);
    }
    notifyAll();
  }
}
