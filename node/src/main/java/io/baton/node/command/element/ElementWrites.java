package io.baton.node.command.element;

import io.baton.node.call.Call;
import io.baton.node.data.Event;
import io.baton.store.Key;
import io.baton.store.hash.UnorderedValue;
import java.util.function.IntPredicate;

/** Changes to a hash or set, each with its effect and its events. */
public final class ElementWrites {
  private ElementWrites() {}

  /**
   * Runs an edit for every {@code step}th argument after the key, and closes the value. If memory
   * runs out midway, the edits made until then are still replicated.
   *
   * @param edit takes an argument's position, and says whether it changed anything
   * @return how many edits did
   */
  public static int editEach(
      Call call, UnorderedValue value, int step, Event event, IntPredicate edit) {
    int changes = 0;
    int at = 2;
    try (value) {
      for (; at < call.count(); at += step) {
        changes += edit.test(at) ? 1 : 0;
      }
    } finally {
      if (changes > 0) {
        call.replicateUpTo(at);
        changed(call, call.key(1), value, event);
      }
    }
    return changes;
  }

  /** Reports a change to a value that has been closed, and its key's end if it became empty. */
  public static void changed(Call call, Key key, UnorderedValue value, Event event) {
    call.changed(key, event);
    if (value.size() == 0) {
      call.changed(key, Event.DEL);
    }
  }
}
