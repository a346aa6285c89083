package dev.weir.config.hocon;

import java.nio.file.Path;

/** A line of a rules file. */
public final class SourceLocation {
  public final Path file;

  /** 1-based, or 0 for the file as a whole. */
  final int line;

  /**
   * Orders locations as they are read, with an included file's at the position of its include
   * statement.
   */
  public final int sequenceNumber;

  public SourceLocation(Path file, int line, int sequenceNumber) {
    this.file = file;
    this.line = line;
    this.sequenceNumber = sequenceNumber;
  }

  @Override
  public String toString() {
    return line == 0 ? file.toString() : file + ":" + line;
  }
}
