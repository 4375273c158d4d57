package io.baton.proxy.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BufferBudgetTest {
  private static final long MB = 1 << 20;

  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final BufferBudget budget = new BufferBudget(100 * MB);
  private final BufferBudget.Share first = budget.shareFor(tasks::add);
  private final BufferBudget.Share second = budget.shareFor(tasks::add);
  private final List<String> evicted = new ArrayList<>();

  @Test
  void largestConnectionGivesWayThoughAnotherThreadPassedTheLimit() {
    hold(first, "large", 60);
    hold(first, "medium", 30);
    assertThat(evicted).isEmpty();

    hold(second, "small", 20);

    assertThat(evicted).containsExactly("large");
  }

  @Test
  void outputThatHasLeftIsNotHeldAgainstAConnection() {
    var size = new AtomicLong(90 * MB);
    first.open(size::get, () -> evicted.add("drained")).recount();
    size.set(0);

    hold(first, "other", 80);

    assertThat(evicted).isEmpty();
  }

  @Test
  void onlyALargeReplyIsRefused() {
    hold(first, "large", 100);

    assertThat(second.grow(0, 1000)).isTrue();
    assertThat(second.grow(1000, MB)).isFalse();
  }

  private void hold(BufferBudget.Share share, String name, long megabytes) {
    share.open(() -> megabytes * MB, () -> evicted.add(name)).recount();
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }
}
