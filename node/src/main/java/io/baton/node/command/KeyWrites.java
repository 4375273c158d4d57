package io.baton.node.command;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.Draft;
import io.baton.store.Entry;
import io.baton.store.Key;
import java.util.function.ObjLongConsumer;

/** Changes to a key that commands of several families make, each with its effect. */
public final class KeyWrites {
  private static final int ELEMENTS_PER_EFFECT = 256;

  private KeyWrites() {}

  /** Removes a key if the keyspace has it. */
  public static void delete(Call call, Key key) {
    if (call.database().keyspace().delete(key)) {
      call.replicateAs("DEL").add(key).emit();
      call.changed(key, Event.DEL);
    }
  }

  /** Removes a key, if the keyspace has it, because it was given a deadline that has passed. */
  public static void expireNow(Call call, Key key) {
    if (call.database().keyspace().delete(key)) {
      call.replicateAs("DEL").add(key).emit();
      call.database().expired(key);
    }
  }

  /** Says that a collection lost elements, and that its key is gone if none are left. */
  public static void shrank(Call call, Key key, Event event, long elementsLeft) {
    call.changed(key, event);
    if (elementsLeft == 0) {
      call.changed(key, Event.DEL);
    }
  }

  /** Puts a draft in the place of whatever a key holds. An empty one removes the key. */
  public static void replace(Call call, Key key, Draft draft, Event event, Runnable replicate) {
    if (!draft.isEmpty()) {
      draft.moveTo(call.database().keyspace(), key);
      replicate.run();
      call.changed(key, event);
    } else if (call.database().find(key) != null) {
      delete(call, key);
    }
  }

  /**
   * Replicates a collection that has replaced a key by its elements. That is for results which
   * another server might not work out alike.
   *
   * @param element adds the arguments with which {@code command} appends the element at an index
   */
  public static void replicateContents(
      Call call, Key key, String command, long size, ObjLongConsumer<Propagation.Builder> element) {
    Propagation propagation = call.session().propagation();
    propagation.beginAtomic();
    call.replicateAs("DEL").add(key).emit();
    for (long index = 0; index < size; ) {
      Propagation.Builder effect = call.replicateAs(command).add(key);
      for (long end = Math.min(size, index + ELEMENTS_PER_EFFECT); index < end; index++) {
        element.accept(effect, index);
      }
      effect.emit();
    }
    propagation.endAtomic();
  }

  /** Gives an existing key a deadline, or removes the key if that has passed. */
  public static void expireAt(Call call, Key key, long deadline) {
    if (call.database().isPast(deadline)) {
      expireNow(call, key);
    } else {
      call.database().keyspace().setDeadline(key, deadline);
      call.replicateAs("PEXPIREAT").add(key).add(deadline).emit();
      call.changed(key, Event.EXPIRE);
    }
  }

  /** Removes a key's deadline, and says whether it had one. */
  public static boolean persist(Call call, Key key) {
    Entry entry = call.database().find(key);
    if (entry == null || entry.deadline() == NO_DEADLINE) {
      return false;
    }
    call.database().keyspace().setDeadline(key, NO_DEADLINE);
    call.replicateAs("PERSIST").add(key).emit();
    call.changed(key, Event.generic("persist"));
    return true;
  }

  /**
   * Deletes every {@code step}th argument from one position up to another, and counts those that
   * existed. If memory runs out midway, the deletes made until then are still replicated.
   */
  public static int deleteAll(Call call, int from, int to, int step) {
    call.reserveMemory();
    int deleted = 0;
    int at = from;
    try {
      for (; at < to; at += step) {
        Key key = call.key(at);
        Entry entry = call.database().find(key);
        if (entry != null) {
          Event event = call.is(0, "UNLINK") ? call.database().causeOfUnlink(entry) : Event.DEL;
          call.database().keyspace().delete(key);
          call.changed(key, event);
          deleted++;
        }
      }
    } finally {
      if (deleted > 0) {
        Propagation.Builder effect = call.replicateAs("DEL");
        for (int i = from; i < at; i += step) {
          effect.add(call.arg(i));
        }
        effect.emit();
      }
    }
    return deleted;
  }
}
