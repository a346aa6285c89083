package dev.weir.config.hocon;

import dev.weir.config.hocon.HoconLexer.HoconSyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the syntax tree of one file before the HOCON library parses it. The library merges
 * duplicate keys, recurses without bound, and quotes values in its errors, including secrets.
 */
final class HoconSyntaxParser {
  private final DocumentLoader loader;
  private final HoconDocument document;
  private final HoconLexer lexer;
  private final SyntaxNode base;

  /** The setting being parsed, for error messages. */
  private SyntaxNode currentNode;

  /** The first block whose closing brace, by its indentation, belongs to an outer one. */
  private @Nullable SyntaxNode likelyUnclosed;

  HoconSyntaxParser(DocumentLoader loader, HoconDocument document, SyntaxNode base) {
    this.loader = loader;
    this.document = document;
    this.lexer = new HoconLexer(document.text);
    this.base = base;
    this.currentNode = base;
  }

  /** Returns false if the file contains only whitespace and comments. */
  boolean parse(int depth) throws InvalidRulesException {
    try {
      lexer.checkLineEnds();
      lexer.skipWhitespaceAndComments();
      if (lexer.peek() == HoconLexer.END) {
        return false;
      }
      if (lexer.peek() == '{') {
        parseBlock(base, depth);
        lexer.skipWhitespaceAndComments();
      } else {
        parseFields(base, depth);
      }
      if (lexer.peek() != HoconLexer.END) {
        throw new HoconSyntaxException(
            "a } has no matching {; remove it, or add the { that it belongs to");
      }
      loader.countLines(lexer.line, createLocation());
      return true;
    } catch (HoconSyntaxException e) {
      throw loader.errors.addFatal(createLocation(), currentNode.getPath(), e.description);
    }
  }

  private SourceLocation createLocation() {
    return loader.createLocation(document.file, lexer.line);
  }

  private void parseBlock(SyntaxNode block, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    int indent = lexer.getIndentation();
    lexer.tryConsume("{");
    parseFields(block, depth);
    if (likelyUnclosed == null && lexer.getIndentation() < indent) {
      likelyUnclosed = block;
    }
    if (!lexer.tryConsume("}")) {
      SyntaxNode unclosedBlock = likelyUnclosed == null ? block : likelyUnclosed;
      throw loader.errors.addFatal(
          unclosedBlock.location, unclosedBlock.getPath(), "a { is never closed; add its }");
    }
  }

  private void parseFields(SyntaxNode block, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    for (lexer.skipWhitespaceAndComments();
        lexer.peek() != HoconLexer.END && lexer.peek() != '}';
        skipSeparator()) {
      currentNode = block;
      if (block.equals(base)) {
        document.recordFieldStart(lexer.position, lexer.line, null);
      } else if (block.isRulesBlock()) {
        document.recordFieldStart(lexer.position, lexer.line, block.name);
      }
      SourceLocation location = createLocation();
      String includedName = IncludeStatement.read(lexer);
      if (includedName == null) {
        parseField(block, location, depth);
      } else {
        document.addInclude(loader.loadInclude(includedName, location, block, depth));
      }
    }
    if (block.equals(base)) {
      document.recordFieldsEnd(lexer.position, lexer.line);
    }
    currentNode = block;
  }

  private void skipSeparator() {
    lexer.skipWhitespaceAndComments();
    lexer.tryConsume(",");
    lexer.skipWhitespaceAndComments();
  }

  private void parseField(SyntaxNode block, SourceLocation location, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    boolean splitsNumber =
        lexer.peek(-1) == ','
            && Character.isDigit(lexer.peek(-2))
            && Character.isDigit(lexer.peek());
    List<String> path = lexer.readPath();
    if (path.isEmpty()) {
      throw lexer.createUnexpectedCharacterError();
    }
    boolean hasNoValue = lexer.isAtValueEnd();
    lexer.skipWhitespaceAndComments();
    boolean appends = lexer.tryConsume("+=");
    if (!appends && !lexer.tryConsume("=") && !lexer.tryConsume(":") && lexer.peek() != '{') {
      if (!hasNoValue) {
        throw lexer.createUnexpectedCharacterError();
      }
      throw loader.errors.addFatal(
          location,
          block.getPath(),
          splitsNumber
              ? "a comma splits a number; write 1000 for a thousand, 0.5 for a half, [a, b] for a list"
              : "a name has no value; write name = value, and several values as [a, b]");
    }
    checkDepth(depth + path.size());
    SyntaxNode setting =
        DuplicateKeyDetector.getOrCreateSetting(block, path, document, location, loader);
    currentNode = setting;
    lexer.skipWhitespaceAndComments();
    Assignment assignment = new Assignment(document, location);
    assignment.extendsPreviousValue = appends;
    if (appends) {
      loader.needsResolution = true;
      assignment.hasList = true;
      parseItem(setting, depth + path.size());
    } else {
      parseValue(setting, assignment, depth + path.size());
    }
    DuplicateKeyDetector.recordAssignment(setting, assignment, loader);
  }

  private void parseValue(SyntaxNode setting, Assignment assignment, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    boolean followsQuoted = false;
    for (boolean followsWhitespace = false;
        !lexer.isAtValueEnd();
        followsWhitespace = !lexer.readInlineWhitespace().isEmpty()) {
      int c = lexer.peek();
      boolean opensContainer = c == '{' || c == '[';
      if (lexer.tryConsume("${")) {
        parseSubstitution(setting, assignment);
      } else if (assignment.hasText
          ? opensContainer
          : (assignment.hasBlock && c != '{') || (assignment.hasList && c != '[')) {
        throw assignment.hasText
            ? createMisplacedCharacterError(assignment)
            : createMissingCommaError();
      } else if (c == '{') {
        assignment.hasBlock = true;
        parseBlock(setting, depth);
      } else if (c == '[') {
        assignment.hasList = true;
        parseList(setting, depth);
      } else if (c == '"' && followsQuoted && followsWhitespace) {
        throw createMissingCommaError();
      } else if (c == '"' || lexer.isAtUnquotedText()) {
        assignment.hasText = true;
        assignment.textLength += (c == '"' ? lexer.readQuoted() : lexer.readUnquoted()).length();
      } else {
        throw createMisplacedCharacterError(assignment);
      }
      followsQuoted = c == '"';
      loader.countValuePart(assignment);
    }
    if (assignment.partCount == 0) {
      throw setting.name.isEmpty()
          ? lexer.createUnexpectedCharacterError()
          : new HoconSyntaxException("has no value; give it one");
    }
  }

  private static HoconSyntaxException createMissingCommaError() {
    return new HoconSyntaxException(
        "two values have no separator; put a comma or a new line between them");
  }

  /**
   * If a value continues into the next setting, the error appears as an unexpected character there.
   */
  private HoconSyntaxException createMisplacedCharacterError(Assignment assignment)
      throws InvalidRulesException {
    int c = lexer.peek();
    boolean startsSetting = c == '=' || (c == '{' && lexer.peek(-1) == ' ');
    if (startsSetting && currentNode.name.isEmpty()) {
      throw loader.errors.addFatal(
          assignment.location,
          currentNode.getPath(),
          "a setting is inside a list; close the list with ] first");
    }
    if (startsSetting && lexer.line > assignment.location.line) {
      throw loader.errors.addFatal(
          assignment.location, currentNode.getPath(), "has no value; give it one");
    }
    return lexer.createUnexpectedCharacterError();
  }

  private void parseList(SyntaxNode setting, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    lexer.tryConsume("[");
    for (lexer.skipWhitespaceAndComments(); !lexer.tryConsume("]"); skipSeparator()) {
      if (lexer.peek() == HoconLexer.END || lexer.peek() == '}') {
        throw loader.errors.addFatal(
            setting.location, setting.getPath(), "a [ is never closed; add its ]");
      }
      parseItem(setting, depth);
    }
  }

  private void parseItem(SyntaxNode list, int depth)
      throws HoconSyntaxException, InvalidRulesException {
    checkDepth(depth + 1);
    SyntaxNode item = list.addItem(createLocation());
    Assignment assignment = new Assignment(document, item.location);
    currentNode = item;
    parseValue(item, assignment, depth + 1);
    item.assignments.add(assignment);
    currentNode = list;
  }

  private void parseSubstitution(SyntaxNode setting, Assignment assignment)
      throws HoconSyntaxException, InvalidRulesException {
    boolean optional = lexer.tryConsume("?");
    lexer.readInlineWhitespace();
    SubstitutionReference reference = new SubstitutionReference(lexer.readPath(), optional, base);
    if (reference.path.isEmpty() || !lexer.tryConsume("}")) {
      throw new HoconSyntaxException(
          "a substitution is ${NAME} or ${?NAME}; for a default, set the value first");
    }
    checkDepth(reference.path.size());
    loader.countSubstitution(setting, assignment.location);
    assignment.addReference(reference);
    if (setting.equals(reference.findTarget(base))) {
      if (assignment.extendsPreviousValue) {
        throw new HoconSyntaxException("refers to itself twice; use a literal value");
      }
      assignment.extendsPreviousValue = true;
      reference.refersToPreviousValue =
          !setting.assignments.isEmpty() || !setting.children.isEmpty();
    }
  }

  private static void checkDepth(int depth) throws HoconSyntaxException {
    if (depth > ParserLimits.MAX_NESTING_DEPTH) {
      throw new HoconSyntaxException(
          "is nested more than "
              + ParserLimits.MAX_NESTING_DEPTH
              + " deep; look for a missing } or ]");
    }
  }
}
