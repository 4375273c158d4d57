package io.baton.node.command.stream;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.data.Propagation;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.nio.ByteBuffer;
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

  // Positions, or 0. With IDMPAUTO there is only the first.
  private int producer;
  private int idempotentId;

  Addition(Call call) {
    this.call = call;
    Options options = new Options(call, 2);
    int idPosition = call.count();
    while (options.hasNext() && idPosition == call.count()) {
      if (options.take("NOMKSTREAM")) {
        createsStream = false;
      } else if (options.take("IDMPAUTO", 1)) {
        takeProducer(options, "IDMPAUTO");
      } else if (options.take("IDMP", 2)) {
        takeProducer(options, "IDMP");
        idempotentId = nonEmpty(options.next(), "IDMP requires a non-empty idempotent ID");
      } else if (!trimming.take(call, options)) {
        idPosition = options.next();
        readId(idPosition);
      }
    }
    if (isIdempotent() && wanted != null && !call.isReplayed()) {
      throw Trimming.syntax("IDMP/IDMPAUTO can be used only with auto-generated IDs");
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

  boolean isIdempotent() {
    return producer != 0;
  }

  boolean leavesIdOpen() {
    return wanted == null;
  }

  Slice producer() {
    return call.arg(producer);
  }

  /** The one that was given, or else a hash of the fields that does not depend on their order. */
  Slice idempotentId() {
    if (idempotentId != 0) {
      return call.arg(idempotentId);
    }
    long high = 0;
    long low = 0;
    HashStream128 hash = Hashing.xxh3_128().hashStream();
    for (int position = firstName; position < call.count(); position += 2) {
      Slice name = call.arg(position);
      Slice value = call.arg(position + 1);
      HashValue128 field =
          hash.reset()
              .putInt(name.length())
              .putBytes(name.array(), name.offset(), name.length())
              .putBytes(value.array(), value.offset(), value.length())
              .get();
      high += field.getMostSignificantBits();
      low += field.getLeastSignificantBits();
    }
    return Slice.of(ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array());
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

  private void takeProducer(Options options, String option) {
    if (isIdempotent()) {
      throw Trimming.syntax("IDMP/IDMPAUTO specified multiple times");
    }
    producer = nonEmpty(options.next(), option + " requires a non-empty producer ID");
  }

  private int nonEmpty(int position, String refusal) {
    if (call.arg(position).length() == 0) {
      throw Trimming.syntax(refusal);
    }
    return position;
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
