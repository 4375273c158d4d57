package io.baton.node.command.set;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.command.element.ElementReplies;
import io.baton.node.command.element.ElementWrites;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.Draft;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.SetValue;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Reading and removing random members. What is replicated is the members that were taken. */
public final class RandomMemberCommands {
  private static final Event POPPED = Event.set("spop");

  /** Members that are taken at a time, and that one SREM then names. */
  private static final int BATCH = 1024;

  /** A batch of long members ends sooner. */
  private static final int BATCH_BYTES = 256 << 10;

  private final RandomGenerator random;

  public RandomMemberCommands(RandomGenerator random) {
    this.random = random;
  }

  public void addTo(Handlers handlers) {
    handlers.add("srandmember", this::draw).add("spop", this::pop);
  }

  private void draw(Call call) {
    new Options(call, 3).end();
    if (call.count() == 2) {
      ElementReplies.randomName(call.reply(), Sets.read(call, 1), random);
    } else {
      long count = ElementReplies.randomCount(call, 2);
      ElementReplies.random(call, Sets.read(call, 1), count, false, random);
    }
  }

  private void pop(Call call) {
    new Options(call, 3).end();
    if (call.count() == 2) {
      popOne(call);
      return;
    }
    long count = call.integer(2, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive");
    long size = Sets.edit(call, 1).size();
    if (size == 0 || count == 0) {
      call.reply().set(0);
    } else if (count >= size) {
      popAll(call);
    } else {
      popSome(call, count);
    }
  }

  private void popOne(Call call) {
    SetValue set = Sets.edit(call, 1);
    if (set.size() == 0) {
      call.reply().nil();
      return;
    }
    ArrayBytes member;
    try (set) {
      member = take(set);
    }
    call.replicateAs("SREM").add(call.key(1)).add(member).emit();
    ElementWrites.changed(call, call.key(1), set, POPPED);
    call.reply().bulk(member);
  }

  /** The set leaves its key first, since that may fail and a reply that has begun may not. */
  private static void popAll(Call call) {
    Keyspace keyspace = call.database().keyspace();
    try (Draft taken = new Draft(keyspace.store())) {
      keyspace.rename(call.key(1), taken.keyspace(), taken.key());
      call.replicateAs("UNLINK").add(call.key(1)).emit();
      call.changed(call.key(1), POPPED);
      call.changed(call.key(1), Event.DEL);
      Sets.writeAll(call.reply(), SetValue.edit(taken.keyspace(), taken.key()));
    }
  }

  private void popSome(Call call, long count) {
    Propagation propagation = call.session().propagation();
    call.reply().set(count);
    List<Slice> batch = new ArrayList<>();
    long left = count - popBatch(call, count, batch);
    boolean severalEffects = left > 0;
    if (severalEffects) {
      propagation.beginAtomic();
    }
    replicate(call, batch);
    while (left > 0) {
      left -= popBatch(call, left, batch);
      replicate(call, batch);
    }
    if (severalEffects) {
      propagation.endAtomic();
    }
    call.changed(call.key(1), POPPED);
  }

  /** Returns how many elements of the reply it has written. */
  private int popBatch(Call call, long wanted, List<Slice> taken) {
    taken.clear();
    int written = 0;
    try (SetValue set = SetValue.edit(call.database().keyspace(), call.key(1))) {
      for (long bytes = 0; written < Math.min(wanted, BATCH) && bytes < BATCH_BYTES; written++) {
        try {
          taken.add(Slice.of(take(set).toArray()));
          bytes += taken.getLast().length();
          call.reply().bulk(taken.getLast());
        } catch (StoreFullException e) {
          call.reply().outOfMemory(e);
        }
      }
    }
    return written;
  }

  private static void replicate(Call call, List<Slice> taken) {
    if (!taken.isEmpty()) {
      Propagation.Builder effect = call.replicateAs("SREM").add(call.key(1));
      taken.forEach(effect::add);
      effect.emit();
    }
  }

  private ArrayBytes take(SetValue set) {
    ArrayBytes member = requireNonNull(set.sampler(random).next()).name();
    set.remove(member);
    return member;
  }
}
