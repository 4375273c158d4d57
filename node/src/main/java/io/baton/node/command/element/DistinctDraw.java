package io.baton.node.command.element;

import static java.util.Objects.requireNonNull;

import io.baton.store.Draft;
import io.baton.store.Store;
import io.baton.store.hash.Element;
import io.baton.store.hash.Sampler;
import io.baton.store.hash.Selection;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/** Draws different elements of a hash or set, with no more heap for many than for a few. */
record DistinctDraw(Store store, UnorderedValue value, RandomGenerator random) {
  /** A {@link Sampler} remembers what it has drawn on the heap. */
  private static final int MAX_SAMPLED = 4096;

  /** For more than one element in so many, a walk is cheaper than drawing and remembering. */
  private static final int WALK_RATIO = 16;

  /**
   * Visits so many elements, or all if there are fewer.
   *
   * @param begin gets their number before the first is visited, and once nothing can fail
   */
  void draw(long count, LongConsumer begin, Consumer<Element> visitor) {
    if (count <= MAX_SAMPLED) {
      Selection chosen = value.sampler(random).distinct(count);
      begin.accept(chosen.size());
      chosen.forEach(visitor);
      return;
    }
    long size = value.liveSize();
    if (count > size / WALK_RATIO) {
      begin.accept(Math.min(count, size));
      walk(count, size, visitor);
      return;
    }
    try (Draft draft = new Draft(store);
        SetValue drawn = SetValue.edit(draft.keyspace(), draft.key())) {
      Sampler sampler = value.sampler(random);
      while (drawn.size() < count) {
        drawn.add(requireNonNull(sampler.next()).name());
      }
      begin.accept(count);
      drawn.forEach(member -> visitor.accept(requireNonNull(value.find(member.name()))));
    }
  }

  /** Takes each element with the chance that leaves every choice equally likely. */
  private void walk(long count, long size, Consumer<Element> visitor) {
    UnorderedValue.Walk walk = value.walk();
    long wanted = count;
    long left = size;
    for (Element element; wanted > 0 && (element = walk.next()) != null; left--) {
      if (random.nextLong(left) < wanted) {
        visitor.accept(element);
        wanted--;
      }
    }
  }
}
