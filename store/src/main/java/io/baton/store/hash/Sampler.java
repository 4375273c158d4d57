package io.baton.store.hash;

import java.util.HashSet;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Draws elements of a hash or set, each as likely as the next, until the value changes. */
public final class Sampler {
  /** After so many useless draws in a row, most elements must have expired. */
  private static final int MAX_MISSES = 100;

  /** For more than one element in so many, a walk is cheaper than drawing and remembering. */
  private static final int WALK_RATIO = 16;

  private final UnorderedValue value;
  private final ElementForm form;
  private final RandomGenerator random;

  /** The few elements that have not expired, once draws have failed to find one. */
  private @Nullable Selection survivors;

  Sampler(UnorderedValue value, RandomGenerator random) {
    this.value = value;
    this.form = value.form();
    this.random = random;
  }

  /** Any element, whatever was drawn before, or null if there is none. */
  public @Nullable Element next() {
    if (survivors == null) {
      for (int misses = 0; misses < MAX_MISSES && form.size() > 0; misses++) {
        long handle = form.draw(random);
        if (value.isLive(form, handle)) {
          return value.at(form, handle);
        }
      }
      survivors = value.newSelection();
      value.forEach(survivors::add);
    }
    int count = survivors.size();
    return count == 0 ? null : value.at(form, survivors.handle(random.nextInt(count)));
  }

  /** So many different elements, or all if there are fewer. */
  public Selection distinct(long count) {
    if (count > form.size() / WALK_RATIO) {
      return byWalking(count);
    }
    Selection chosen = value.newSelection();
    Set<Long> drawn = new HashSet<>();
    for (int misses = 0; chosen.size() < count; ) {
      Element element = next();
      if (element != null && drawn.add(element.handle())) {
        chosen.add(element);
        misses = 0;
      } else if (++misses == MAX_MISSES) {
        return byWalking(count);
      }
    }
    return chosen;
  }

  /** Takes each element with the chance that leaves every choice equally likely. */
  private Selection byWalking(long count) {
    Selection chosen = value.newSelection();
    long left = value.liveSize();
    UnorderedValue.Walk walk = value.walk();
    for (Element element; chosen.size() < count && (element = walk.next()) != null; left--) {
      if (random.nextLong(left) < count - chosen.size()) {
        chosen.add(element);
      }
    }
    return chosen;
  }
}
