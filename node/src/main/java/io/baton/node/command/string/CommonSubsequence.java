package io.baton.node.command.string;

import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.scratch.ScratchLongs;
import java.util.ArrayList;
import java.util.List;

/**
 * The longest subsequence that two strings share. The usual table of lengths is kept one row at a
 * time; all that remains of each cell is a bit that says which way to walk back from it. A row
 * spans the shorter string, and the other is read where it lies, so it may be huge.
 */
final class CommonSubsequence implements AutoCloseable {
  private static final int WINDOW_BYTES = 4096;

  /** Bytes that lie together in both strings. */
  record Run(int startInFirst, int startInSecond, int length) {}

  private final byte[] across;
  private final Bytes down;
  private final boolean rowSpansFirst;

  /** For each cell, whether the way back from it shortens the first string. */
  private final ScratchLongs shortensFirst;

  private final byte[] window;
  private int windowStart = -1;
  private long unfinishedWord;
  private int length;

  CommonSubsequence(Store store, byte[] shorter, Bytes longer, boolean shorterIsFirst) {
    this.across = shorter;
    this.down = longer;
    this.rowSpansFirst = shorterIsFirst;
    this.shortensFirst = new ScratchLongs(store);
    this.window = new byte[Math.min(WINDOW_BYTES, longer.length())];
  }

  /** Comes before the other methods. */
  void fillTable() {
    int[] row = new int[across.length + 1];
    for (int line = 0; line < down.length() && across.length > 0; line++) {
      fillRow(row, downAt(line), (long) line * across.length);
    }
    shortensFirst.add(unfinishedWord);
    length = row[across.length];
  }

  int length() {
    return length;
  }

  /** From the end of the strings to their start. */
  List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    int line = down.length() - 1;
    int column = across.length - 1;
    while (line >= 0 && column >= 0) {
      int run = 0;
      for (; line >= 0 && column >= 0 && downAt(line) == across[column]; line--, column--) {
        run++;
      }
      if (run > 0) {
        runs.add(
            rowSpansFirst
                ? new Run(column + 1, line + 1, run)
                : new Run(line + 1, column + 1, run));
      } else if (shortensFirst(line, column) == rowSpansFirst) {
        column--;
      } else {
        line--;
      }
    }
    return runs;
  }

  byte[] bytes() {
    byte[] bytes = new byte[length];
    int end = length;
    for (Run run : runs()) {
      end -= run.length();
      int start = rowSpansFirst ? run.startInFirst() : run.startInSecond();
      System.arraycopy(across, start, bytes, end, run.length());
    }
    return bytes;
  }

  @Override
  public void close() {
    shortensFirst.close();
  }

  /** Turns one row of lengths into the next, a word of the table at a time. */
  private void fillRow(int[] row, byte current, long firstCell) {
    int diagonal = 0;
    int left = 0;
    for (int column = 0; column < across.length; ) {
      int bit = (int) ((firstCell + column) % Long.SIZE);
      long word = unfinishedWord;
      for (int end = Math.min(across.length, column + Long.SIZE - bit);
          column < end;
          column++, bit++) {
        int above = row[column + 1];
        if (rowSpansFirst ? left > above : above > left) {
          word |= 1L << bit;
        }
        left = current == across[column] ? diagonal + 1 : Math.max(above, left);
        row[column + 1] = left;
        diagonal = above;
      }
      if (bit == Long.SIZE) {
        shortensFirst.add(word);
      }
      unfinishedWord = bit == Long.SIZE ? 0 : word;
    }
  }

  private boolean shortensFirst(int line, int column) {
    long cell = (long) line * across.length + column;
    return (shortensFirst.get(cell / Long.SIZE) & 1L << cell) != 0;
  }

  private byte downAt(int index) {
    int start = index - index % WINDOW_BYTES;
    if (start != windowStart) {
      down.copyTo(start, window, 0, Math.min(WINDOW_BYTES, down.length() - start));
      windowStart = start;
    }
    return window[index - start];
  }
}
