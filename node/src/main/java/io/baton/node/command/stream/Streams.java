package io.baton.node.command.stream;

import static io.baton.store.ValueType.STREAM;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.command.Typed;
import io.baton.store.Entry;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamEntries.Fields;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/** Takes the key at an argument's position as a stream, and replies with its entries. */
final class Streams {
  private Streams() {}

  static @Nullable StreamValue read(Call call, int position) {
    Entry entry = Typed.read(call, position, STREAM);
    return entry == null ? null : StreamValue.of(entry);
  }

  /** Whether the key exists. After that it may be {@linkplain #edit edited}. */
  static boolean findToWrite(Call call, int position) {
    return Typed.findToWrite(call, position, STREAM) != null;
  }

  static StreamValue edit(Call call, int position) {
    call.reserveMemoryToFinish();
    return StreamValue.edit(call.database().keyspace(), call.key(position));
  }

  /** Only another node's effects reach the reserved group. */
  static @Nullable Group findGroup(Call call, @Nullable StreamValue stream, int position) {
    Group group = stream == null ? null : stream.groups().find(call.arg(position));
    return group == null || (group.isReserved() && !call.isReplayed()) ? null : group;
  }

  /** The name of a consumer, which for a client must not be the reserved one. */
  static Slice consumerName(Call call, int position) {
    refuseIfReserved(call, StreamConsumers.isReserved(call.arg(position)));
    return call.arg(position);
  }

  static void refuseIfReserved(Call call, boolean reserved) {
    if (reserved && !call.isReplayed()) {
      throw new CommandException("ERR that name is reserved for the server's own use");
    }
  }

  /** The group that follows the key at position 1. */
  static Group groupAfterKey(Call call, @Nullable StreamValue stream) {
    Group group = findGroup(call, stream, 2);
    if (group == null) {
      throw new CommandException(noKeyOrGroup(call, 1, 2));
    }
    return group;
  }

  /** The group that follows the key of a subcommand. */
  static Group groupOfSubcommand(Call call, StreamValue stream) {
    Group group = findGroup(call, stream, 3);
    if (group == null) {
      throw new CommandException(
          "NOGROUP No such consumer group '%s' for key name '%s'"
              .formatted(call.text(3), call.text(2)));
    }
    return group;
  }

  static String noKeyOrGroup(Call call, int keyPosition, int groupPosition) {
    return "NOGROUP No such key '%s' or consumer group '%s'"
        .formatted(call.text(keyPosition), call.text(groupPosition));
  }

  static CommandException noSuchKey() {
    return new CommandException("ERR no such key");
  }

  static CommandException subcommandSyntax(Call call, String container) {
    return new CommandException(
        "ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
            .formatted(call.text(1), container));
  }

  /** How many of those available to give, where a count of zero asks for all. */
  static long upTo(long count, long available) {
    return count == 0 ? available : Math.min(count, available);
  }

  static void writeId(Replies reply, StreamId id) {
    reply.bulk(StreamIds.spell(id));
  }

  static void writeEntry(Replies reply, StreamEntries entries, long rank) {
    reply.array(2);
    writeIdAndFields(reply, entries, rank);
  }

  static void writeIdAndFields(Replies reply, StreamEntries entries, long rank) {
    writeId(reply, entries.idAt(rank));
    Fields fields = entries.fieldsAt(rank);
    reply.array(2L * fields.count());
    for (int i = 0; i < fields.count(); i++) {
      reply.bulk(fields.nextName());
      reply.bulk(fields.nextValue());
    }
  }

  static void writeEntries(Replies reply, StreamEntries entries, long first, long count) {
    reply.array(count);
    for (long i = 0; i < count; i++) {
      writeEntry(reply, entries, first + i);
    }
  }
}
