package dev.weir.config.hocon;

/** Limits on a rules file, so that parsing cannot block the application or exhaust its heap. */
public final class ParserLimits {
  static final int MAX_MEGABYTES = 8;

  /** The file and its includes together. */
  public static final int MAX_BYTES = MAX_MEGABYTES << 20;

  public static final int MAX_RULES = 10_000;

  static final int MAX_LINES = 500_000;

  /** Applies to every block except {@code rules}. */
  static final int MAX_SETTINGS_PER_BLOCK = 1000;

  /** Counts settings, list items, and each further part that is concatenated to one. */
  static final int MAX_VALUES = 400_000;

  /** Each value takes about 700 bytes during parsing, and the application needs heap space too. */
  static final long MAX_VALUES_FOR_HEAP = Runtime.getRuntime().maxMemory() / 1024;

  /**
   * Counts the quoted strings, words, lists and substitutions that are concatenated into one value.
   */
  static final int MAX_PARTS_PER_VALUE = 200;

  public static final int MAX_VALUE_LENGTH = 2000;

  /** A fallback's {@code body} or {@code value}, in characters. */
  public static final int MAX_BODY_LENGTH = 65_536;

  public static final int MAX_RULE_NAME_LENGTH = 100;

  /** Blocks, lists and the parts of a dotted name. */
  static final int MAX_NESTING_DEPTH = 20;

  static final int MAX_INCLUDES = 256;
  static final int MAX_INCLUDE_DEPTH = 10;

  /** Counts how often one setting is overridden or appended to. */
  static final int MAX_ASSIGNMENTS_PER_SETTING = 50;

  static final int MAX_SUBSTITUTIONS = 50_000;
  static final int MAX_SUBSTITUTION_DEPTH = 10;

  /**
   * Applies to a list that contains a substitution, which the library resolves in quadratic time.
   */
  static final int MAX_SUBSTITUTED_LIST_SIZE = 10_000;

  /** The size after all substitutions are expanded. */
  static final int MAX_EXPANDED_MEGABYTES = 32;

  private ParserLimits() {}
}
