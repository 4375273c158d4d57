package io.baton.node.command.stream;

import static java.util.Objects.requireNonNullElse;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.command.Typed;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.List;

/** XDELEX and XACKDEL, which delete entries with regard to the groups, and answer for each. */
public final class DeletionCommands {
  private static final int NOT_FOUND = -1;
  private static final int DELETED = 1;
  private static final int STILL_NEEDED = 2;

  private DeletionCommands() {}

  private record Arguments(References references, int firstId, int idCount) {
    static Arguments parse(Call call, int firstOption) {
      References references = null;
      int firstId = 0;
      int idCount = 0;
      for (Options options = new Options(call, firstOption); options.hasNext(); ) {
        if (options.take("IDS", 1)) {
          int position = options.next();
          long count =
              call.integer(
                  position, 1, Long.MAX_VALUE, "ERR Number of IDs must be a positive integer");
          if (count >= call.count() - position) {
            throw new CommandException(
                "ERR The `numids` parameter must match the number of arguments");
          }
          idCount = (int) count;
          firstId = options.next(idCount);
        } else {
          References taken = references == null ? References.take(options) : null;
          if (taken == null) {
            throw CommandException.syntax();
          }
          references = taken;
        }
      }
      if (idCount == 0) {
        throw new CommandException("ERR IDS option is required");
      }
      return new Arguments(requireNonNullElse(references, References.KEEPREF), firstId, idCount);
    }
  }

  /** What becomes of one ID. */
  private interface Step {
    int take(Deletion deletion, StreamId id);
  }

  public static void addTo(Handlers handlers) {
    handlers
        .add("xdelex", DeletionCommands::delete)
        .add("xackdel", DeletionCommands::acknowledgeAndDelete);
  }

  private static void delete(Call call) {
    boolean exists = Streams.findToWrite(call, 1);
    Arguments arguments = Arguments.parse(call, 2);
    if (!exists) {
      answerNotFound(call, arguments);
      return;
    }
    answerEach(call, arguments, (deletion, id) -> delete(deletion, arguments.references, id));
  }

  private static void acknowledgeAndDelete(Call call) {
    Entry entry = Typed.findToWrite(call, 1, ValueType.STREAM);
    Arguments arguments = Arguments.parse(call, 3);
    Group group = Streams.findGroup(call, entry == null ? null : StreamValue.of(entry), 2);
    if (group == null) {
      answerNotFound(call, arguments);
      return;
    }
    answerEach(
        call,
        arguments,
        (deletion, id) -> {
          if (!deletion.acknowledge(group, id)) {
            return NOT_FOUND;
          }
          return delete(deletion, arguments.references, id) == STILL_NEEDED
              ? STILL_NEEDED
              : DELETED;
        });
  }

  private static int delete(Deletion deletion, References references, StreamId id) {
    if (references == References.ACKED && deletion.isNeeded(id)) {
      return STILL_NEEDED;
    }
    if (references == References.DELREF) {
      deletion.acknowledgeEverywhere(id);
    }
    return deletion.delete(id) ? DELETED : NOT_FOUND;
  }

  /** The reply follows all changes, so that an error cannot come in the middle of it. */
  private static void answerEach(Call call, Arguments arguments, Step step) {
    List<StreamId> ids = StreamIds.exactFrom(call, arguments.firstId, arguments.idCount);
    byte[] outcomes = new byte[ids.size()];
    long deleted;
    try (StreamValue stream = Streams.edit(call, 1);
        Deletion deletion = new Deletion(call, stream, arguments.references)) {
      for (int i = 0; i < outcomes.length; i++) {
        outcomes[i] = (byte) step.take(deletion, ids.get(i));
      }
      deleted = deletion.count();
    }
    if (deleted > 0) {
      call.changed(call.key(1), StreamCommands.DELETED);
    }
    call.reply().array(outcomes.length);
    for (byte outcome : outcomes) {
      call.reply().integer(outcome);
    }
  }

  private static void answerNotFound(Call call, Arguments arguments) {
    call.reply().array(arguments.idCount);
    for (int i = 0; i < arguments.idCount; i++) {
      call.reply().integer(NOT_FOUND);
    }
  }
}
