package dev.weir.config.hocon;

import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;

/** Reads the characters of a HOCON text. Its error messages never quote the text. */
public final class HoconLexer {
  static final int END = -1;
  static final String NOT_UTF_8 = "the text is not UTF-8; save the file as UTF-8";

  private static final String RESERVED = "$\"{}[]:=,+#`^?!@*&\\";
  private static final String UNSUPPORTED_QUOTES =
      "'\u2018\u2019\u201A\u201C\u201D\u201E\u00AB\u00BB";

  /** A syntax error on the lexer's current line. The description ends with a hint. */
  static final class HoconSyntaxException extends Exception {
    private static final long serialVersionUID = 1L;

    final String description;

    HoconSyntaxException(String description) {
      this.description = description;
    }
  }

  private final String text;
  int position;
  int line = 1;
  private int lineStart;

  HoconLexer(String text) {
    this.text = text;
  }

  public static boolean isWhitespace(int c) {
    return c == ' ' || c == '\uFEFF' || Character.isWhitespace(c) || Character.isSpaceChar(c);
  }

  int peek() {
    return peek(0);
  }

  int peek(int offset) {
    return position + offset >= 0 && position + offset < text.length()
        ? text.charAt(position + offset)
        : END;
  }

  boolean tryConsume(String expected) {
    boolean found = text.startsWith(expected, position);
    position += found ? expected.length() : 0;
    return found;
  }

  /** HOCON ends a line only at a line feed, so a comment would continue past a lone CR. */
  void checkLineEnds() throws HoconSyntaxException {
    for (int carriageReturnIndex = text.indexOf('\r');
        carriageReturnIndex >= 0;
        carriageReturnIndex = text.indexOf('\r', carriageReturnIndex + 1)) {
      if (carriageReturnIndex + 1 < text.length()
          && text.charAt(carriageReturnIndex + 1) != '\n'
          && text.charAt(carriageReturnIndex + 1) != '\r') {
        while (position < carriageReturnIndex) {
          advance();
        }
        throw new HoconSyntaxException(
            "a line ends in CR alone; save the file with LF or CRLF line ends");
      }
    }
  }

  /** Returns the indentation of the current line. */
  int getIndentation() {
    int end = lineStart;
    // The cap of 200 avoids rescanning a single-line file for each block.
    while (end < position && end - lineStart < 200 && isWhitespace(text.charAt(end))) {
      end++;
    }
    return end - lineStart;
  }

  /** Skips white space within the line, and returns it. */
  String readInlineWhitespace() {
    int start = position;
    while (peek() != '\n' && isWhitespace(peek())) {
      position++;
    }
    return position == start ? "" : text.substring(start, position);
  }

  /** Skips white space, comments and line ends. */
  void skipWhitespaceAndComments() {
    while (isWhitespace(peek()) || isAtComment()) {
      if (isAtComment()) {
        int end = text.indexOf('\n', position);
        position = end < 0 ? text.length() : end;
      } else {
        advance();
      }
    }
  }

  boolean isAtValueEnd() {
    int c = peek();
    return c == END || c == '\n' || c == ',' || c == '}' || c == ']' || isAtComment();
  }

  boolean isAtUnquotedText() {
    int c = peek();
    return c > ' ' && !isWhitespace(c) && RESERVED.indexOf(c) < 0 && !isAtComment();
  }

  String readUnquoted() throws HoconSyntaxException {
    if (UNSUPPORTED_QUOTES.indexOf(peek()) >= 0) {
      throw new HoconSyntaxException(
          "curly and single quotes are not supported; use straight double quotes, \"");
    }
    int start = position;
    while (isAtUnquotedText()) {
      position++;
    }
    if (position - start > ParserLimits.MAX_VALUE_LENGTH) {
      throw new HoconSyntaxException(
          "a word is longer than " + ParserLimits.MAX_VALUE_LENGTH + " characters; shorten it");
    }
    if (position > start && peek(-1) == ';') {
      throw new HoconSyntaxException(
          "a semicolon does not end a setting; use a comma or a new line");
    }
    return text.substring(start, position);
  }

  /** Reads the string whose opening quote is next. */
  String readQuoted() throws HoconSyntaxException {
    if (tryConsume("\"\"\"")) {
      return readTripleQuoted();
    }
    StringBuilder value = new StringBuilder();
    for (position++; peek() != '"'; position++) {
      int c = peek();
      if (c == END || c == '\n' || c == '\r') {
        throw new HoconSyntaxException(
            "a quote is not closed; end the text with a straight \" on the same line");
      }
      if (c < ' ') {
        throw new HoconSyntaxException(
            c == 0 ? NOT_UTF_8 : "a tab or control character is in quotes; remove it");
      }
      value.append(c == '\\' ? readEscape() : (char) c);
    }
    position++;
    return value.toString();
  }

  /** Reads a dotted key. Returns an empty list if none is next. */
  List<String> readPath() throws HoconSyntaxException {
    List<String> path = new ArrayList<>(2);
    StringBuilder segment = new StringBuilder();
    boolean hasContent = false;
    int start = position;
    for (String whitespace = "";
        peek() == '"' || isAtUnquotedText();
        whitespace = readInlineWhitespace()) {
      if (position - start > ParserLimits.MAX_VALUE_LENGTH) {
        throw new HoconSyntaxException(
            "a name is longer than " + ParserLimits.MAX_VALUE_LENGTH + " characters; shorten it");
      }
      segment.append(whitespace);
      if (peek() == '"') {
        segment.append(readQuoted());
        hasContent = true;
        continue;
      }
      String word = readUnquoted();
      for (int i = 0; i < word.length(); i++) {
        if (word.charAt(i) == '.') {
          path.add(finishPathSegment(segment, hasContent));
        } else {
          segment.append(word.charAt(i));
        }
        hasContent = word.charAt(i) != '.';
      }
    }
    if (hasContent || !path.isEmpty()) {
      path.add(finishPathSegment(segment, hasContent));
    }
    return path;
  }

  /** Returns the error for a next character that is not valid at this position. */
  HoconSyntaxException createUnexpectedCharacterError() {
    int c = peek();
    if (c == '*'
        && peek(-1) == '/'
        && (position < 2 || isWhitespace(peek(-2)))
        && isWhitespace(peek(1))) {
      return new HoconSyntaxException(
          "/* comments are not supported; start each line with #, or put a pattern in quotes");
    }
    if (c == END) {
      return new HoconSyntaxException("the file ends in the middle of a setting; finish it");
    }
    if (c < ' ') {
      return new HoconSyntaxException(
          c == 0 ? NOT_UTF_8 : "there is a control character; remove it");
    }
    if (c == ',' || c == '}' || c == ']') {
      return new HoconSyntaxException(
          "this " + (char) c + " is unexpected; remove it, or add what it follows");
    }
    return new HoconSyntaxException(
        "'"
            + (char) c
            + "' is not allowed outside quotes here; "
            + (c == '=' ? "put a comma or a new line between settings, or " : "")
            + "put the whole value in double quotes");
  }

  private static String finishPathSegment(StringBuilder segment, boolean hasContent)
      throws HoconSyntaxException {
    if (!hasContent) {
      throw new HoconSyntaxException(
          "a name has a stray dot; remove it, or put the name in double quotes");
    }
    String name = segment.toString();
    segment.setLength(0);
    return name;
  }

  private boolean isAtComment() {
    return peek() == '#' || (peek() == '/' && peek(1) == '/');
  }

  private void advance() {
    if (text.charAt(position++) == '\n') {
      line++;
      lineStart = position;
    }
  }

  private String readTripleQuoted() throws HoconSyntaxException {
    int start = position;
    int end = text.indexOf("\"\"\"", position);
    if (end < 0) {
      throw new HoconSyntaxException("a triple quote is not closed; end the text with \"\"\"");
    }
    while (position < end || peek() == '"') {
      advance();
    }
    return text.substring(start, position - 3);
  }

  private char readEscape() throws HoconSyntaxException {
    position++;
    int escapeIndex = "\"\\/bfnrt".indexOf(peek());
    if (escapeIndex >= 0) {
      return "\"\\/\b\f\n\r\t".charAt(escapeIndex);
    }
    int code = peek() == 'u' ? 0 : -1;
    for (int i = 0; i < 4 && code >= 0; i++) {
      position++;
      int digit = TextFormat.parseDigit(peek(), 16);
      code = digit < 0 ? -1 : code * 16 + digit;
    }
    if (code < 0) {
      throw new HoconSyntaxException(
          "a backslash in quotes starts an escape; write \\\\ for the character itself");
    }
    return (char) code;
  }
}
