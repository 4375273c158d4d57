package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.data.Propagation;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/** The arguments of XADD. */
final class Addition {
  private final Call call;
  private final Trimming trimming = new Trimming();
  private final int firstName;
  private boolean createsStream = true;

  /** Null leaves the whole ID to the server. */
  private @Nullable StreamId wanted;

  private boolean sequenceIsOpen;

  Addition(Call call) {
    this.call = call;
    Options options = new Options(call, 2);
    int idPosition = call.count();
    while (options.hasNext() && idPosition == call.count()) {
      if (options.take("NOMKSTREAM")) {
        createsStream = false;
      } else if (!trimming.take(call, options)) {
        idPosition = options.next();
        readId(idPosition);
      }
    }
    trimming.check(call, false);
    firstName = idPosition + 1;
    if (call.count() - firstName < 2 || (call.count() - firstName) % 2 != 0) {
      throw CommandException.wrongArity("xadd");
    }
    if (!sequenceIsOpen && StreamId.ZERO.equals(wanted)) {
      throw new CommandException("ERR The ID specified in XADD must be greater than 0-0");
    }
  }

  boolean createsStream() {
    return createsStream;
  }

  Trimming trimming() {
    return trimming;
  }

  /** Returns the new entry's ID. */
  StreamId appendTo(StreamValue stream) {
    StreamId id = idAfter(stream.lastId());
    int fieldCount = (call.count() - firstName) / 2;
    if (!StreamValue.fits(fieldCount, call.request().end() - call.request().offset(firstName))) {
      throw new CommandException("ERR Elements are too large to be stored");
    }
    stream.append(id, fieldCount, index -> call.arg(firstName + index));
    return id;
  }

  Propagation.Builder addFieldsTo(Propagation.Builder effect) {
    for (int position = firstName; position < call.count(); position++) {
      effect.add(call.arg(position));
    }
    return effect;
  }

  private void readId(int position) {
    if (!call.is(position, "*")) {
      StreamId open = StreamIds.withOpenSequence(call.arg(position));
      sequenceIsOpen = open != null;
      wanted = open != null ? open : StreamIds.exact(call, position);
    }
  }

  private StreamId idAfter(StreamId last) {
    if (last.equals(StreamId.MAX)) {
      throw new CommandException(
          "ERR The stream has exhausted the last possible ID, unable to add more items");
    }
    if (wanted == null) {
      StreamId now = new StreamId(call.now(), 0);
      return now.isAfter(last) ? now : last.next();
    }
    // A sequence that overflows becomes zero, and is refused below.
    StreamId id =
        sequenceIsOpen && wanted.millis() == last.millis()
            ? new StreamId(last.millis(), last.sequence() + 1)
            : wanted;
    if (!id.isAfter(last)) {
      throw new CommandException(
          "ERR The ID specified in XADD is equal or smaller than the target stream top item");
    }
    return id;
  }
}
