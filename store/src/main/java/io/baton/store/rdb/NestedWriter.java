package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/** Runs loops within loops that write, and can stop after any turn of any of them. */
final class NestedWriter implements CollectionFormat.Writer {
  private final Deque<Loop> loops = new ArrayDeque<>();

  /** Each turn is told its index. */
  static final class Loop {
    private final long turns;
    private final ObjLongConsumer<ByteSink> body;
    private long done;

    private Loop(long turns, ObjLongConsumer<ByteSink> body) {
      this.turns = turns;
      this.body = body;
    }
  }

  static Loop times(long turns, ObjLongConsumer<ByteSink> body) {
    return new Loop(turns, body);
  }

  static Loop once(Consumer<ByteSink> body) {
    return new Loop(1, (out, _) -> body.accept(out));
  }

  /** Has these loops run, in order, as soon as the present turn is over. */
  NestedWriter next(Loop... inner) {
    for (int i = inner.length - 1; i >= 0; i--) {
      if (inner[i].turns > 0) {
        loops.push(inner[i]);
      }
    }
    return this;
  }

  @Override
  public boolean step(ByteSink out, int budgetBytes) {
    long end = out.totalBytes() + Math.max(budgetBytes, 1);
    while (!loops.isEmpty() && out.totalBytes() < end) {
      Loop loop = loops.element();
      if (++loop.done == loop.turns) {
        loops.pop();
      }
      loop.body.accept(out, loop.done - 1);
    }
    return loops.isEmpty();
  }
}
