package dev.weir.config.hocon;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Reads, decodes and scans a rules file and its includes, and enforces {@link ParserLimits} on
 * their total.
 */
public final class DocumentLoader {
  public final ValidationErrors errors;

  /** The settings and items that hold a substitution. */
  final Set<SyntaxNode> substitutedNodes = new LinkedHashSet<>();

  /** Whether there is anything to resolve: a substitution, or a {@code +=}. */
  public boolean needsResolution;

  /**
   * Whether the text came from a remote source, and so must not read this host's files or
   * environment.
   */
  final boolean isRemote;

  private final FileSnapshot snapshot;
  private final Deque<Path> includeStack = new ArrayDeque<>();
  private int byteCount;
  private int lineCount;
  private int includeCount;
  private int locationCount;
  private int valueCount;
  private int substitutionCount;

  public DocumentLoader(FileSnapshot snapshot, ValidationErrors errors, boolean isRemote) {
    this.isRemote = isRemote;
    this.snapshot = snapshot;
    this.errors = errors;
  }

  public HoconDocument loadMainFile(Path file, SyntaxNode root) throws InvalidRulesException {
    return loadFile(file, root, 0, createLocation(file, 0), isRemote ? "the source " : "the file ");
  }

  HoconDocument loadInclude(String name, SourceLocation location, SyntaxNode block, int depth)
      throws InvalidRulesException {
    if (isRemote) {
      throw errors.addFatal(
          location, "include", "remote rules cannot include a file; inline its rules");
    }
    if (++includeCount > ParserLimits.MAX_INCLUDES) {
      throw createLimitError(
          location, ParserLimits.MAX_INCLUDES + " includes; join some of the files");
    }
    if (includeStack.size() > ParserLimits.MAX_INCLUDE_DEPTH) {
      throw createLimitError(
          location,
          ParserLimits.MAX_INCLUDE_DEPTH + " levels of includes; include from the main file");
    }
    try {
      Path file = location.file.resolveSibling(name);
      return loadFile(file, block, depth, location, "the included file " + file + " ");
    } catch (InvalidPathException e) {
      throw errors.addFatal(location, "include", "this is not a file name; retype it");
    }
  }

  SourceLocation createLocation(Path file, int line) {
    return new SourceLocation(file, line, locationCount++);
  }

  void countValuePart(Assignment assignment) throws InvalidRulesException {
    if (++valueCount > ParserLimits.MAX_VALUES) {
      throw createLimitError(
          assignment.location,
          ParserLimits.MAX_VALUES + " settings and list items; cover several with one *");
    }
    if (valueCount > ParserLimits.MAX_VALUES_FOR_HEAP) {
      throw createLimitError(
          assignment.location,
          ParserLimits.MAX_VALUES_FOR_HEAP
              + " settings and list items, all that this JVM's heap can read; remove some, or raise -Xmx");
    }
    if (++assignment.partCount > ParserLimits.MAX_PARTS_PER_VALUE) {
      throw createLimitError(
          assignment.location,
          ParserLimits.MAX_PARTS_PER_VALUE + " parts in one value; put it in one pair of quotes");
    }
  }

  void countLines(int count, SourceLocation end) throws InvalidRulesException {
    lineCount += count;
    if (lineCount > ParserLimits.MAX_LINES) {
      throw createLimitError(
          end, ParserLimits.MAX_LINES + " lines in the file and its includes; remove some");
    }
  }

  void countSubstitution(SyntaxNode setting, SourceLocation location) throws InvalidRulesException {
    needsResolution = true;
    substitutedNodes.add(setting);
    if (++substitutionCount > ParserLimits.MAX_SUBSTITUTIONS) {
      throw createLimitError(
          location,
          ParserLimits.MAX_SUBSTITUTIONS + " substitutions; replace some with literal values");
    }
  }

  InvalidRulesException createLimitError(SourceLocation location, String limitAndHint) {
    return errors.addFatal(location, "", "there are more than " + limitAndHint);
  }

  private HoconDocument loadFile(
      Path file, SyntaxNode block, int depth, SourceLocation location, String messagePrefix)
      throws InvalidRulesException {
    FileSnapshot.Content content = snapshot.getOrRead(file);
    if (content.errorMessage != null) {
      throw errors.addFatal(location, "", messagePrefix + content.errorMessage);
    }
    Path normalizedPath = file.toAbsolutePath().normalize();
    if (includeStack.contains(normalizedPath)) {
      throw errors.addFatal(location, "", messagePrefix + "includes itself; remove this include");
    }
    byteCount += content.bytes.length;
    if (byteCount > ParserLimits.MAX_BYTES) {
      throw createLimitError(
          location, ParserLimits.MAX_MEGABYTES + " MB in the file and its includes; remove some");
    }
    HoconDocument document = new HoconDocument(file, decode(file, content.bytes), errors);
    includeStack.push(normalizedPath);
    if (!new HoconSyntaxParser(this, document, block).parse(depth)) {
      String emptyExample = includeCount == 0 ? "rules {}" : "{}";
      throw errors.addFatal(
          location, "", messagePrefix + "is empty; write " + emptyExample + " if that is meant");
    }
    includeStack.pop();
    return document;
  }

  private String decode(Path file, byte[] content) throws InvalidRulesException {
    ByteBuffer buffer = ByteBuffer.wrap(content);
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(buffer).toString();
    } catch (CharacterCodingException e) {
      int line = 1;
      for (int i = 0; i < buffer.position(); i++) {
        line += content[i] == '\n' ? 1 : 0;
      }
      throw errors.addFatal(createLocation(file, line), "", HoconLexer.NOT_UTF_8);
    }
  }
}
