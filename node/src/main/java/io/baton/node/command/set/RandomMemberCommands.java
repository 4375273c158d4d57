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
      ElementReplies.random(call.reply(), Sets.read(call, 1), count, false, random);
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
    boolean severalEffects = count > BATCH;
    if (severalEffects) {
      propagation.beginAtomic();
    }
    call.reply().set(count);
    for (long left = count; left > 0; left -= BATCH) {
      popBatch(call, (int) Math.min(left, BATCH));
    }
    if (severalEffects) {
      propagation.endAtomic();
    }
    call.changed(call.key(1), POPPED);
  }

  private void popBatch(Call call, int count) {
    List<Slice> taken = new ArrayList<>(count);
    try (SetValue set = SetValue.edit(call.database().keyspace(), call.key(1))) {
      for (int i = 0; i < count; i++) {
        try {
          taken.add(Slice.of(take(set).toArray()));
          call.reply().bulk(taken.getLast());
        } catch (StoreFullException e) {
          ElementWrites.replyFull(call.reply(), e);
        }
      }
    }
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
