package dev.weir.config.hocon;

import dev.weir.config.hocon.HoconLexer.HoconSyntaxException;
import org.jspecify.annotations.Nullable;

/** Parses the forms of {@code include} that name a file. */
final class IncludeStatement {
  private IncludeStatement() {}

  /** Returns the file name, or null if the next word is not {@code include}. */
  static @Nullable String read(HoconLexer lexer) throws HoconSyntaxException {
    int start = lexer.position;
    if (!lexer.tryConsume("include") || lexer.isAtUnquotedText()) {
      lexer.position = start;
      return null;
    }
    do {
      lexer.skipWhitespaceAndComments();
    } while (lexer.tryConsume("required(") || lexer.tryConsume("file("));
    String name = lexer.peek() == '"' ? lexer.readQuoted() : "";
    if (name.isEmpty() || name.contains("://")) {
      throw new HoconSyntaxException("only a file can be included; write include \"other.conf\"");
    }
    do {
      lexer.readInlineWhitespace();
    } while (lexer.tryConsume(")"));
    return name;
  }
}
