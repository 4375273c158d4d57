package io.baton.lua.library;

import static io.baton.lua.vm.Nil.NIL;

import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Routine;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * {@code table.sort}: quicksort with a median of three, as a state machine that stops at every
 * comparison. It compares in the order that 5.1 does, so that ties fall as they do in Valkey.
 */
final class Sort implements Routine {
  /** The comparison that is waiting for its answer. */
  private enum Question {
    HIGH_BEFORE_LOW,
    MIDDLE_BEFORE_LOW,
    HIGH_BEFORE_MIDDLE,
    ITEM_BEFORE_PIVOT,
    PIVOT_BEFORE_ITEM,
    NONE
  }

  private record Range(int low, int high) {}

  private final Table table;
  private final Value comparator;
  private final Deque<Range> unsorted = new ArrayDeque<>();
  private Question question = Question.NONE;
  private int low;
  private int high;

  /** The two scans of a partition, whose pivot lies at {@code high - 1}. */
  private int up;

  private int down;

  /** The question is whether the item at {@code first} belongs before that at {@code second}. */
  private int first;

  private int second;

  Sort(Invocation call) {
    table = call.table(1);
    comparator = call.get(2).isNil() ? NIL : call.function(2);
    postpone(1, table.length());
    nextRange();
  }

  @Override
  public void run(Invocation call) {
    answer(call, call.answer().isTrue());
    proceed(call);
  }

  void proceed(Invocation call) {
    while (question != Question.NONE) {
      Value left = table.get(first);
      Value right = table.get(second);
      if (!comparator.isNil()) {
        call.call(this, comparator, left, right);
        return;
      }
      if (!(left instanceof Num x && right instanceof Num y)) {
        call.less(left, right, this);
        return;
      }
      answer(call, x.value() < y.value());
      call.heap().spend(1);
      if (call.heap().isOutOfFuel()) {
        call.pause(this::proceed);
        return;
      }
    }
  }

  private void answer(Invocation call, boolean before) {
    int middle = (low + high) >>> 1;
    switch (question) {
      case HIGH_BEFORE_LOW -> {
        swapIf(before, low, high);
        if (high - low == 1) {
          nextRange();
        } else {
          ask(Question.MIDDLE_BEFORE_LOW, middle, low);
        }
      }
      case MIDDLE_BEFORE_LOW -> {
        swapIf(before, middle, low);
        if (before) {
          partitionAround(middle);
        } else {
          ask(Question.HIGH_BEFORE_MIDDLE, high, middle);
        }
      }
      case HIGH_BEFORE_MIDDLE -> {
        swapIf(before, middle, high);
        partitionAround(middle);
      }
      case ITEM_BEFORE_PIVOT, PIVOT_BEFORE_ITEM -> {
        if (before && (up > high || down < low)) {
          throw call.error("invalid order function for sorting");
        }
        scan(before);
      }
      case NONE -> throw new IllegalStateException("nothing was asked");
    }
  }

  private void partitionAround(int middle) {
    if (high - low == 2) {
      nextRange();
      return;
    }
    swapIf(true, middle, high - 1);
    up = low;
    down = high - 1;
    scanUp();
  }

  private void scan(boolean goesOn) {
    if (question == Question.ITEM_BEFORE_PIVOT && goesOn) {
      scanUp();
    } else if (question == Question.ITEM_BEFORE_PIVOT || goesOn) {
      ask(Question.PIVOT_BEFORE_ITEM, high - 1, --down);
    } else if (up <= down) {
      swapIf(true, up, down);
      scanUp();
    } else {
      swapIf(true, high - 1, up);
      split();
    }
  }

  private void scanUp() {
    ask(Question.ITEM_BEFORE_PIVOT, ++up, high - 1);
  }

  /** The smaller side goes first, which keeps few ranges waiting. */
  private void split() {
    if (up - low < high - up) {
      postpone(up + 1, high);
      postpone(low, up - 1);
    } else {
      postpone(low, up - 1);
      postpone(up + 1, high);
    }
    nextRange();
  }

  private void postpone(int from, int to) {
    if (from < to) {
      unsorted.push(new Range(from, to));
    }
  }

  private void nextRange() {
    Range range = unsorted.poll();
    if (range == null) {
      question = Question.NONE;
    } else {
      low = range.low();
      high = range.high();
      ask(Question.HIGH_BEFORE_LOW, high, low);
    }
  }

  private void ask(Question next, int whether, int before) {
    question = next;
    first = whether;
    second = before;
  }

  private void swapIf(boolean condition, int one, int other) {
    if (condition) {
      Value held = table.get(one);
      table.set(one, table.get(other));
      table.set(other, held);
    }
  }
}
