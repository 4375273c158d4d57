package io.baton.node.command.string;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The longest subsequence that two strings share. The usual table of lengths is kept one row at a
 * time; all that remains of each cell is a bit that says which way to walk back from it.
 */
final class CommonSubsequence {
  /** Bytes that lie together in both strings. */
  record Run(int startInFirst, int startInSecond, int length) {}

  private final byte[] first;
  private final byte[] second;

  /** A row spans the shorter string, so that it is small even if the other is huge. */
  private final boolean rowSpansFirst;

  private final BitSet shortensFirst;
  private final int length;

  /** The product of the two lengths must fit in an int. */
  CommonSubsequence(byte[] first, byte[] second) {
    this.first = first;
    this.second = second;
    this.rowSpansFirst = first.length < second.length;
    this.shortensFirst = new BitSet(first.length * second.length);
    this.length = rowSpansFirst ? fillTable(second, first) : fillTable(first, second);
  }

  int length() {
    return length;
  }

  /** From the end of the strings to their start. */
  List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    int i = first.length - 1;
    int j = second.length - 1;
    while (i >= 0 && j >= 0) {
      int run = 0;
      for (; i >= 0 && j >= 0 && first[i] == second[j]; i--, j--) {
        run++;
      }
      if (run > 0) {
        runs.add(new Run(i + 1, j + 1, run));
      } else if (shortensFirst.get(rowSpansFirst ? j * first.length + i : i * second.length + j)) {
        i--;
      } else {
        j--;
      }
    }
    return runs;
  }

  byte[] bytes() {
    byte[] bytes = new byte[length];
    int end = length;
    for (Run run : runs()) {
      end -= run.length();
      System.arraycopy(first, run.startInFirst(), bytes, end, run.length());
    }
    return bytes;
  }

  private int fillTable(byte[] down, byte[] across) {
    int[] row = new int[across.length + 1];
    int cell = 0;
    for (byte current : down) {
      int diagonal = 0;
      for (int column = 0; column < across.length; column++, cell++) {
        int above = row[column + 1];
        int left = row[column];
        row[column + 1] = current == across[column] ? diagonal + 1 : Math.max(above, left);
        if (rowSpansFirst ? left > above : above > left) {
          shortensFirst.set(cell);
        }
        diagonal = above;
      }
    }
    return row[across.length];
  }
}
