package io.baton.store.scratch;

import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Sorts copies of elements, either all by numbers or all by texts. Each takes 24 bytes beside its
 * own and its text's. Elements that compare equal stay in the order in which they were added.
 */
public final class ElementSorter implements AutoCloseable {
  // Stand for the length of a text that a record does not hold.
  private static final int MISSING = -1;
  private static final int SAME_AS_ELEMENT = -2;

  /** For each element a word with the two lengths, then the element and its text, both padded. */
  private final ScratchBytes records;

  /** A number or the start of a text, which decides most comparisons, and a record's position. */
  private final PairSorter order;

  private final boolean descending;

  public ElementSorter(Store store, boolean descending) {
    this.records = new ScratchBytes(store);
    this.order = new PairSorter(store, this::compareRecords);
    this.descending = descending;
  }

  public long size() {
    return order.size();
  }

  /** Elements with equal numbers are sorted by their own bytes. */
  public void addByNumber(Bytes element, double number) {
    add(PairSorter.keyOf(number), write(element, SAME_AS_ELEMENT));
  }

  public void addByItself(Bytes element) {
    addByText(write(element, SAME_AS_ELEMENT));
  }

  /** A missing text comes before all others. */
  public void addByText(Bytes element, @Nullable Bytes text) {
    long record = write(element, text == null ? MISSING : text.length());
    if (text != null) {
      records.append(text);
      records.pad();
    }
    addByText(record);
  }

  /** Puts in the indexes {@code [from, to)} what a full sort would. It needs no memory. */
  public void sort(long from, long to) {
    order.sort(from, to);
  }

  public Bytes elementAt(long index) {
    long record = order.valueAt(index);
    return records.part(record + Long.BYTES, elementLength(record));
  }

  @Override
  public void close() {
    order.close();
    records.close();
  }

  private long write(Bytes element, int textLength) {
    long record = records.size();
    records.appendWord((long) textLength << Integer.SIZE | element.length());
    records.append(element);
    records.pad();
    return record;
  }

  private void addByText(long record) {
    add(textLength(record) > 0 ? sortableWord(textStart(record)) : Long.MIN_VALUE, record);
  }

  private void add(long key, long record) {
    order.add(descending ? ~key : key, record);
  }

  private int compareRecords(long first, long second) {
    int byText = descending ? compareTexts(second, first) : compareTexts(first, second);
    return byText != 0 ? byText : Long.compare(first, second);
  }

  /** Padding is zeros, so it sorts a text before any that goes on from it. */
  private int compareTexts(long first, long second) {
    int firstLength = textLength(first);
    int secondLength = textLength(second);
    long firstStart = textStart(first);
    long secondStart = textStart(second);
    for (int at = 0; at < Math.min(firstLength, secondLength); at += Long.BYTES) {
      int byWord = Long.compare(sortableWord(firstStart + at), sortableWord(secondStart + at));
      if (byWord != 0) {
        return byWord;
      }
    }
    return Integer.compare(firstLength, secondLength);
  }

  /** A signed number that sorts as these eight unsigned bytes do. */
  private long sortableWord(long position) {
    return Long.reverseBytes(records.wordAt(position)) ^ Long.MIN_VALUE;
  }

  private int elementLength(long record) {
    return (int) records.wordAt(record);
  }

  private int statedTextLength(long record) {
    return (int) (records.wordAt(record) >> Integer.SIZE);
  }

  private int textLength(long record) {
    int stated = statedTextLength(record);
    return stated == SAME_AS_ELEMENT ? elementLength(record) : stated;
  }

  private long textStart(long record) {
    long element = record + Long.BYTES;
    return statedTextLength(record) == SAME_AS_ELEMENT
        ? element
        : element + Math.ceilDiv(elementLength(record), Long.BYTES) * (long) Long.BYTES;
  }
}
