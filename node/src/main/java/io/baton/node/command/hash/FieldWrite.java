package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.command.element.ElementWrites;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.memory.StoreFullException;
import java.util.BitSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One change, a deletion or a deadline, that a command makes to some of its fields. Closing it
 * replicates the change for just the fields that it was applied to.
 */
final class FieldWrite implements AutoCloseable {
  static final Event DEADLINE_SET = Event.hash("hexpire");

  private enum Change {
    DELETE(Event.hash("hdel")),
    EXPIRE_NOW(Event.FIELDS_EXPIRED),
    SET_DEADLINE(DEADLINE_SET),
    PERSIST(Event.hash("hpersist"));

    @SuppressWarnings("ImmutableEnumChecker") // A record of an enum and a string.
    private final Event event;

    Change(Event event) {
      this.event = event;
    }
  }

  private final Call call;
  private final Fields fields;
  private final Change change;
  private final long deadline;
  private final HashValue hash;
  private final BitSet applied = new BitSet();

  private FieldWrite(Call call, Fields fields, Change change, long deadline) {
    this.call = call;
    this.fields = fields;
    this.change = change;
    this.deadline = deadline;
    hash = Hashes.edit(call, fields);
  }

  static FieldWrite deleting(Call call, Fields fields) {
    return new FieldWrite(call, fields, Change.DELETE, NO_DEADLINE);
  }

  static FieldWrite persisting(Call call, Fields fields) {
    return new FieldWrite(call, fields, Change.PERSIST, NO_DEADLINE);
  }

  /** A deadline that has passed deletes. */
  static FieldWrite expiring(Call call, Fields fields, long deadline) {
    boolean past = call.database().isPast(deadline);
    return new FieldWrite(call, fields, past ? Change.EXPIRE_NOW : Change.SET_DEADLINE, deadline);
  }

  boolean deletes() {
    return change == Change.DELETE || change == Change.EXPIRE_NOW;
  }

  @Nullable Element find(int position) {
    return hash.find(call.arg(position));
  }

  /** Changes the field at a position, and says whether there was anything to change. */
  boolean apply(int position) {
    Element field = find(position);
    if (field == null || (change == Change.PERSIST && field.deadline() == NO_DEADLINE)) {
      return false;
    }
    if (deletes()) {
      hash.remove(call.arg(position));
    } else {
      hash.setDeadline(call.arg(position), deadline);
    }
    applied.set(position);
    return true;
  }

  /** Answers with an array. For each field's position, the action applies first and then writes. */
  void answerEach(IntConsumer action) {
    call.reply().array(fields.count());
    for (int at = fields.first(); at < fields.end(); at += fields.step()) {
      try {
        action.accept(at);
      } catch (StoreFullException e) {
        call.reply().outOfMemory(e);
      }
    }
  }

  @Override
  public void close() {
    hash.close();
    if (!applied.isEmpty()) {
      Propagation.Builder effect = beginEffect();
      applied.stream().forEach(position -> effect.add(call.arg(position)));
      effect.emit();
      ElementWrites.changed(call, call.key(1), hash, change.event);
    }
  }

  private Propagation.Builder beginEffect() {
    return switch (change) {
      case DELETE, EXPIRE_NOW -> call.replicateAs("HDEL").add(call.key(1));
      case SET_DEADLINE -> counted(call.replicateAs("HPEXPIREAT").add(call.key(1)).add(deadline));
      case PERSIST -> counted(call.replicateAs("HPERSIST").add(call.key(1)));
    };
  }

  private Propagation.Builder counted(Propagation.Builder effect) {
    return effect.add("FIELDS").add(applied.cardinality());
  }
}
