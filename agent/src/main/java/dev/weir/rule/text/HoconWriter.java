package dev.weir.rule.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Formats keys, strings, lists and blocks as HOCON. */
public final class HoconWriter {
  private HoconWriter() {}

  public static String formatKey(String name) {
    boolean isUnquoted =
        !name.isEmpty() && Character.isLetter(name.charAt(0)) && !name.equals("include");
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      isUnquoted &= Character.isLetterOrDigit(c) || c == '-' || c == '_';
    }
    return isUnquoted ? name : quote(name);
  }

  public static String quote(String text) {
    return '"'
        + TextFormat.escapeNonPrintable(text.replace("\\", "\\\\").replace("\"", "\\\""))
        + '"';
  }

  /** Formats a list of the quoted {@code toString} values of {@code items}. */
  public static String formatList(Collection<?> items) {
    List<String> quotedItems = new ArrayList<>(items.size());
    for (Object item : items) {
      quotedItems.add(quote(item.toString()));
    }
    return "[" + String.join(", ", quotedItems) + "]";
  }

  public static String formatInlineBlock(List<String> settings) {
    return "{ " + String.join(", ", settings) + " }";
  }

  /** Formats {@code entries} between {@code open} and {@code close}, one per line. */
  public static String formatMultiline(String open, List<String> entries, String close) {
    StringBuilder text = new StringBuilder(open);
    for (String entry : entries) {
      text.append("\n  ").append(entry.replace("\n", "\n  "));
    }
    return text.append(entries.isEmpty() ? "" : "\n").append(close).toString();
  }
}
