package dev.weir.config.hocon;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The content of a set of files at the time they were read. Bytes are compared, because size and
 * modification time can miss a quick in-place edit.
 */
public final class FileSnapshot {
  public static final String TOO_LARGE_MESSAGE =
      "is larger than " + ParserLimits.MAX_MEGABYTES + " MB; check that it is a rules file";

  private static final int BUFFER_BYTES = 8192;

  /** One file's bytes, or the reason why it could not be read. */
  public static final class Content {
    final byte[] bytes;
    final @Nullable String errorMessage;

    public Content(byte[] bytes, @Nullable String errorMessage) {
      this.bytes = bytes;
      this.errorMessage = errorMessage;
    }

    public boolean isSameAs(@Nullable Content other) {
      return other != null
          && Objects.equals(errorMessage, other.errorMessage)
          && Arrays.equals(bytes, other.bytes);
    }
  }

  private final Map<Path, Content> files = new HashMap<>();

  public FileSnapshot() {}

  /** Creates a snapshot of content that does not come from a file. */
  public FileSnapshot(Path name, Content content) {
    files.put(name, content);
  }

  /** Reads a file, unless this snapshot has it already. */
  Content getOrRead(Path path) {
    Content content = files.get(path);
    if (content == null) {
      content = read(path.toFile());
      files.put(path, content);
    }
    return content;
  }

  /** Returns a new snapshot of the same files. */
  public FileSnapshot rereadFiles() {
    FileSnapshot fresh = new FileSnapshot();
    for (Path path : files.keySet()) {
      fresh.getOrRead(path);
    }
    return fresh;
  }

  /** Whether every file of the other snapshot is in this one, with the same content. */
  public boolean containsAll(FileSnapshot other) {
    for (Map.Entry<Path, Content> file : other.files.entrySet()) {
      if (!file.getValue().isSameAs(files.get(file.getKey()))) {
        return false;
      }
    }
    return true;
  }

  public boolean isCurrent() {
    for (Map.Entry<Path, Content> entry : files.entrySet()) {
      File file = entry.getKey().toFile();
      Content content = entry.getValue();
      if (!(content.errorMessage == null
          ? hasContent(file, content.bytes)
          : content.isSameAs(read(file)))) {
        return false;
      }
    }
    return true;
  }

  /** Compares through a small buffer, so that polling a large file allocates little. */
  private static boolean hasContent(File file, byte[] expected) {
    if (!file.isFile()) {
      return false;
    }
    try (InputStream in = new FileInputStream(file)) {
      byte[] buffer = new byte[Math.min(BUFFER_BYTES, expected.length + 1)];
      int offset = 0;
      for (int bytesRead; (bytesRead = in.read(buffer)) >= 0; offset += bytesRead) {
        if (offset + bytesRead > expected.length
            || !ByteBuffer.wrap(buffer, 0, bytesRead)
                .equals(ByteBuffer.wrap(expected, offset, bytesRead))) {
          return false;
        }
      }
      return offset == expected.length;
    } catch (IOException e) {
      return false;
    }
  }

  private static Content read(File file) {
    if (!file.exists()) {
      return createErrorContent("does not exist; check the path");
    }
    // Opening a pipe or a device could block for ever.
    if (!file.isFile()) {
      return createErrorContent(
          "is not a regular file; name a file, not a directory, pipe or device");
    }
    if (file.length() > ParserLimits.MAX_BYTES) {
      return createErrorContent(TOO_LARGE_MESSAGE);
    }
    try {
      return new Content(Files.readAllBytes(file.toPath()), null);
    } catch (IOException e) {
      return createErrorContent("cannot be read; check that this user has permission");
    }
  }

  private static Content createErrorContent(String errorMessage) {
    return new Content(new byte[0], errorMessage);
  }
}
