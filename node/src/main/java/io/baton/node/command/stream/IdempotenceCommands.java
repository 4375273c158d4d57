package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.store.stream.IdempotentIds.Limits;
import io.baton.store.stream.IdempotentIds.Memo;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;

/** Setting the limits of a stream's idempotent IDs, and adding one by itself. */
public final class IdempotenceCommands {
  private static final long ABSENT = 0;

  private IdempotenceCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("xcfgset", IdempotenceCommands::configure)
        .add("xidmprecord", IdempotenceCommands::record);
  }

  private static void configure(Call call) {
    requireStream(call);
    long seconds = ABSENT;
    long size = ABSENT;
    for (Options options = new Options(call, 2); options.hasNext(); ) {
      if (options.take("IDMP-DURATION", 1)) {
        seconds = limit(options, "IDMP-DURATION", seconds, Limits.MAX_SECONDS, "seconds");
      } else if (options.take("IDMP-MAXSIZE", 1)) {
        size = limit(options, "IDMP-MAXSIZE", size, Limits.MAX_PER_PRODUCER, "entries");
      } else {
        throw CommandException.syntax();
      }
    }
    refuseIf(seconds == ABSENT && size == ABSENT, "At least one parameter must be specified");
    call.session().propagation().beginAtomic();
    try (StreamValue stream = Streams.edit(call, 1)) {
      Idempotence idempotence = new Idempotence(call, stream);
      Limits old = idempotence.limits();
      Limits wanted =
          new Limits(
              seconds == ABSENT ? old.seconds() : seconds,
              size == ABSENT ? old.perProducer() : size);
      if (!wanted.equals(old) || stream.groups().idempotentIds() == null) {
        idempotence.reset(wanted);
      }
    } finally {
      call.session().propagation().endAtomic();
    }
    call.reply().ok();
  }

  private static long limit(Options options, String name, long earlier, long max, String unit) {
    refuseIf(earlier != ABSENT, name + " specified multiple times");
    long value = options.nextInteger();
    refuseIf(value < 1 || value > max, name + " must be between 1 and " + max + " " + unit);
    return value;
  }

  private static void record(Call call) {
    Memo memo = new Memo(call.arg(2), call.arg(3), StreamIds.exact(call, 4));
    refuseIf(memo.producer().length() == 0, "producer ID must be non-empty");
    refuseIf(memo.idempotentId().length() == 0, "idempotent ID must be non-empty");
    requireStream(call);
    call.session().propagation().beginAtomic();
    try (StreamValue stream = Streams.edit(call, 1)) {
      // Another server may remember other IDs than this one, and one whose entry is gone.
      boolean checks = !call.isReplayed();
      refuseIf(checks && stream.entries().rankOf(memo.entry()) < 0, "No such message in stream");
      Idempotence idempotence = new Idempotence(call, stream);
      StreamId known = idempotence.find(memo.producer(), memo.idempotentId());
      if (!memo.entry().equals(known)) {
        refuseIf(
            checks && known != null,
            "IID already exists for this producer with a different stream ID");
        idempotence.remember(memo);
      }
    } finally {
      call.session().propagation().endAtomic();
    }
    call.reply().ok();
  }

  private static void requireStream(Call call) {
    if (!Streams.findToWrite(call, 1)) {
      throw Streams.noSuchKey();
    }
  }

  private static void refuseIf(boolean wrong, String reason) {
    if (wrong) {
      throw new CommandException("ERR " + reason);
    }
  }
}
