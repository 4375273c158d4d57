package io.baton.cli.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Rows of text, lined up in columns. */
final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  TextTable(Object... headings) {
    row(headings);
  }

  /** Integers get their digits grouped. */
  void row(Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(
                cell ->
                    cell instanceof Long || cell instanceof Integer
                        ? String.format(Locale.ROOT, "%,d", ((Number) cell).longValue())
                        : cell.toString())
            .toList());
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.getFirst().size()];
    Arrays.setAll(
        widths, column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0));
    var text = new StringBuilder();
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append("  ")
            .append(row.get(column))
            .repeat(' ', widths[column] - row.get(column).length());
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
