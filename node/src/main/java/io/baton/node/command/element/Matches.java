package io.baton.node.command.element;

import io.baton.store.Store;
import io.baton.store.hash.Element;
import io.baton.store.scratch.ScratchBits;
import java.util.function.Consumer;

/**
 * Which elements of a walk belong in a reply, at one bit each. A reply starts with its length, so
 * one walk tests the elements, and a second one over the same elements writes them.
 */
public final class Matches implements AutoCloseable {
  private final ScratchBits matched;
  private long tested;
  private long revisited;
  private long count;

  public Matches(Store store) {
    matched = new ScratchBits(store);
  }

  /** Takes the outcome for the first walk's next element. */
  public void note(boolean matches) {
    if (matches) {
      matched.add(tested);
      count++;
    }
    tested++;
  }

  public long count() {
    return count;
  }

  /** A visitor for the second walk, which passes on the elements that matched. */
  public Consumer<Element> filter(Consumer<Element> visitor) {
    return element -> {
      if (matched.contains(revisited++)) {
        visitor.accept(element);
      }
    };
  }

  @Override
  public void close() {
    matched.close();
  }
}
