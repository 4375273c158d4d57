package io.baton.store.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.store.EditedValue;
import io.baton.store.ElementRun;
import io.baton.store.EntryBatch;
import io.baton.store.OpenValue;
import io.baton.store.Threshold;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.Internal;
import io.baton.store.memory.StoreFullException;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What hashes and sets share: elements with distinct names. An absent key has none.
 *
 * <p>A value that reads is valid until its key changes or its view moves on. One that edits must be
 * the only way in which its key is used until it is closed, which deletes the key if it is empty.
 * An edit may throw {@link StoreFullException}, and has then changed no element.
 */
public abstract sealed class UnorderedValue implements EditedValue permits HashValue, SetValue {
  /** A time at which no deadline has passed. */
  public static final long BEFORE_ALL = Long.MIN_VALUE;

  final OpenValue<LargeElements> open;
  private final ValueType type;
  private final long now;
  private @Nullable Element cursor;

  UnorderedValue(OpenValue<LargeElements> open, ValueType type, long now) {
    this.open = open;
    this.type = type;
    this.now = now;
  }

  /** The number of elements, in constant time, and so with those that have expired. */
  public final long size() {
    return form().size();
  }

  /** The number of elements that a walk visits. */
  public final long liveSize() {
    LargeElements large = open.large();
    return size() - (large == null ? 0 : large.countExpired(now));
  }

  public final @Nullable Element find(ArrayBytes name) {
    ElementForm form = form();
    long handle = form.find(name);
    return handle != ElementForm.NONE && isLive(form, handle) ? at(form, handle) : null;
  }

  public final boolean contains(ArrayBytes name) {
    ElementForm form = form();
    long handle = form.find(name);
    return handle != ElementForm.NONE && isLive(form, handle);
  }

  /** Returns whether the element was there. */
  public final boolean remove(ArrayBytes name) {
    ElementForm form = form();
    long handle = form.find(name);
    if (handle == ElementForm.NONE) {
      return false;
    }
    switch (form) {
      case LargeElements _ -> open.largeToChange().remove(name, handle);
      case PackedElements packed -> packed.remove(handle);
      case PackedIntegers integers -> integers.remove(handle);
    }
    return true;
  }

  /** Makes it faster to add these elements next. */
  @Internal
  public final void prepareFor(ElementRun run) {
    if (open.large() != null || run.expected() > mostPacked()) {
      promoted().prepareFor(run);
    }
  }

  /** No packed value has more elements than this. */
  abstract long mostPacked();

  public final Walk walk() {
    return new Walk();
  }

  public final void forEach(Consumer<Element> visitor) {
    scan(0, Long.MAX_VALUE, visitor);
  }

  /** Like {@code Keyspace.scan}. A packed value is visited whole. */
  public final long scan(long cursor, long count, Consumer<Element> visitor) {
    ElementForm form = form();
    EntryBatch batch = new EntryBatch();
    long position = Long.reverse(cursor);
    long wanted = count;
    do {
      position = form.collect(position, Math.clamp(wanted, 1, EntryBatch.GOOD_SIZE), batch);
      for (int i = 0; i < batch.size(); i++) {
        if (isLive(form, batch.get(i))) {
          visitor.accept(at(form, batch.get(i)));
        }
      }
      wanted -= batch.size();
    } while (position != 0 && wanted > 0);
    return Long.reverse(position);
  }

  /** A list, empty at first, of some of this value's elements. */
  public final Selection newSelection() {
    return new Selection(this);
  }

  public final Sampler sampler(RandomGenerator random) {
    return new Sampler(this, random);
  }

  @Override
  public final void close() {
    open.close(size() == 0);
  }

  /** The packed form that the value has, or would start in. */
  abstract ElementForm packedForm();

  final ElementForm form() {
    LargeElements large = open.large();
    return large != null ? large : packedForm();
  }

  final Element at(ElementForm form, long handle) {
    if (cursor == null) {
      cursor = new Element();
    }
    return cursor.moveTo(form, handle);
  }

  final boolean isLive(ElementForm form, long handle) {
    long deadline = form.deadline(handle);
    return deadline == NO_DEADLINE || deadline >= now;
  }

  final long threshold(Threshold threshold) {
    return open.store().threshold(threshold);
  }

  /** The large form, ready for a change. A packed value is converted first. */
  final LargeElements promoted() {
    if (open.large() == null) {
      // The caller's arguments may be in the shared cursor.
      Element own = new Element();
      ElementForm form = form();
      Consumer<LargeElements> fill =
          large ->
              forEach(
                  element -> {
                    own.moveTo(form, element.handle());
                    large.put(own.name(), own.value(), NO_DEADLINE);
                  });
      open.promote(LargeElements.create(open.store(), type, fill));
    }

    return open.largeToChange();
  }

  /** Goes through the elements at the caller's pace. The value must not change meanwhile. */
  public final class Walk {
    private final ElementForm form = form();
    private final EntryBatch batch = new EntryBatch();
    private long position;
    private int nextInBatch;
    private boolean isLastBatch;

    private Walk() {}

    /** Returns null after the last. */
    public @Nullable Element next() {
      while (nextInBatch < batch.size() || !isLastBatch) {
        if (nextInBatch == batch.size()) {
          position = form.collect(position, EntryBatch.GOOD_SIZE, batch);
          nextInBatch = 0;
          isLastBatch = position == 0;
        } else if (isLive(form, batch.get(nextInBatch++))) {
          return at(form, batch.get(nextInBatch - 1));
        }
      }
      return null;
    }
  }
}
