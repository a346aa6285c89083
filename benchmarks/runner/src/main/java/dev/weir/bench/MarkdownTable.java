package dev.weir.bench;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table, printed row by row as results arrive. Without rows it prints nothing. */
final class MarkdownTable {
  private String pendingHeader;

  MarkdownTable(String title, String note, String... columns) {
    pendingHeader =
        "\n### "
            + title
            + "\n\n"
            + note
            + "\n\n"
            + formatLine(Arrays.stream(columns))
            + formatLine(Arrays.stream(columns).map(column -> "---"));
  }

  void printRow(Object... cells) {
    System.out.print(
        pendingHeader + formatLine(Arrays.stream(cells).map(MarkdownTable::formatCell)));
    pendingHeader = "";
  }

  static String formatRatio(double value, double base) {
    return String.format(Locale.ROOT, "%.2fx", value / base);
  }

  static String formatCell(Object cell) {
    if (cell instanceof Double number) {
      return String.format(Locale.ROOT, number < 1000 ? "%.1f" : "%,.0f", number);
    }
    return cell instanceof Integer count
        ? String.format(Locale.ROOT, "%,d", count)
        : cell.toString();
  }

  private static String formatLine(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
