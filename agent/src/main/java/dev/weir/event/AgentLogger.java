package dev.weir.event;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLoggerFactory;

/** Weir's log. An entry is one line, whatever text it quotes. */
public final class AgentLogger {
  private static final Logger LOGGER = createLogger();

  private static volatile Severity minSeverity = Severity.INFO;
  private static volatile @Nullable String filePath;
  private static volatile boolean isFileUnwritable;

  private AgentLogger() {}

  /**
   * Logs entries of at least {@code severity} to {@code path}, or to standard error if that is
   * null.
   */
  public static void configure(Severity severity, @Nullable String path) {
    minSeverity = severity;
    filePath = path;
  }

  /**
   * Creates the logger directly, since slf4j would read its provider from the application's
   * properties and its settings from the application's jar.
   */
  private static Logger createLogger() {
    Thread thread = Thread.currentThread();
    ClassLoader originalLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(AgentLogger.class.getClassLoader());
    try {
      return new SimpleLoggerFactory().getLogger("weir");
    } finally {
      thread.setContextClassLoader(originalLoader);
    }
  }

  public static void info(String text) {
    writeEntry(Severity.INFO, text, null);
  }

  public static void warn(String text) {
    writeEntry(Severity.WARN, text, null);
  }

  public static void error(String text) {
    writeEntry(Severity.ERROR, text, null);
  }

  public static void error(String text, String details) {
    writeEntry(Severity.ERROR, text, details);
  }

  /** Writes one entry, with each line of {@code details} indented below it. */
  static void writeEntry(Severity severity, String text, @Nullable String details) {
    if (severity.compareTo(minSeverity) < 0) {
      return;
    }
    StringBuilder entry = new StringBuilder(formatLine(text));
    if (details != null) {
      for (String detail : details.split("\n", -1)) {
        entry.append(System.lineSeparator()).append("  ").append(replaceControlCharacters(detail));
      }
    }
    String path = filePath;
    if (path == null || !tryWriteToFile(path, "[" + severity + "] weir - " + entry)) {
      writeToStandardError(severity, entry.toString());
    }
  }

  /** Opened for each entry, so that the file may be moved or removed at any time. */
  private static boolean tryWriteToFile(String path, String entry) {
    try (OutputStream out = new FileOutputStream(path, true)) {
      out.write((entry + System.lineSeparator()).getBytes(StandardCharsets.UTF_8));
      isFileUnwritable = false;
      return true;
    } catch (IOException e) {
      if (!isFileUnwritable) {
        isFileUnwritable = true;
        LOGGER.warn(formatLine("logging here until log.file can be written: " + e.getMessage()));
      }
      return false;
    }
  }

  private static void writeToStandardError(Severity severity, String entry) {
    if (severity == Severity.INFO) {
      LOGGER.info(entry);
    } else if (severity == Severity.WARN) {
      LOGGER.warn(entry);
    } else {
      LOGGER.error(entry);
    }
  }

  /**
   * Adds the timestamp. slf4j's own would initialize the JVM's default time zone before the
   * application can set it.
   */
  private static String formatLine(String text) {
    long millis = System.currentTimeMillis();
    // The added millisecond keeps toString from dropping zero seconds; the real ones replace it.
    String time = LocalDateTime.ofEpochSecond(millis / 1000, 1_000_000, ZoneOffset.UTC).toString();
    String fraction = Long.toString(1000 + millis % 1000).substring(1);
    return time.substring(0, time.length() - 3) + fraction + "Z " + replaceControlCharacters(text);
  }

  static String replaceControlCharacters(String text) {
    StringBuilder line = new StringBuilder(text);
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
        line.setCharAt(i, '?');
      }
    }
    return line.toString();
  }
}
