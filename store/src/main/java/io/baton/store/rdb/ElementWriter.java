package io.baton.store.rdb;

import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.ByteSink;
import io.baton.store.hash.Element;
import io.baton.store.hash.UnorderedValue;
import java.util.function.BiConsumer;

/** Writes the elements of a hash or set, one after another. */
final class ElementWriter implements CollectionFormat.Writer {
  private final UnorderedValue.Walk walk;
  private final BiConsumer<ByteSink, Element> putElement;
  private boolean owesCount;
  private long left;

  /** RDB has the number of elements first. A part does not: it ends where its bytes do. */
  ElementWriter(UnorderedValue value, boolean counted, BiConsumer<ByteSink, Element> putElement) {
    this.walk = value.walk();
    this.putElement = putElement;
    owesCount = counted;
    left = value.size();
  }

  @Override
  public boolean step(ByteSink out, int budgetBytes) {
    long end = out.totalBytes() + budgetBytes;
    if (owesCount) {
      Rdb.putLength(out, left);
      owesCount = false;
    }
    do {
      putElement.accept(out, requireNonNull(walk.next()));
    } while (--left > 0 && out.totalBytes() < end);
    return left == 0;
  }
}
