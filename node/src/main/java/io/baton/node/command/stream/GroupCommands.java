package io.baton.node.command.stream;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.data.Event;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;

/** XGROUP, which manages a stream's groups and their consumers. */
public final class GroupCommands {
  private static final int KEY = 2;
  private static final int GROUP = 3;
  private static final int FIRST_OPTION = 5;

  private GroupCommands() {}

  private record Start(boolean createsStream, long entriesRead) {
    static Start parse(Call call, boolean mayCreate) {
      boolean createsStream = false;
      long entriesRead = StreamGroups.UNKNOWN;
      for (Options options = new Options(call, FIRST_OPTION); options.hasNext(); ) {
        if (mayCreate && options.take("MKSTREAM")) {
          createsStream = true;
        } else if (options.take("ENTRIESREAD", 1)) {
          entriesRead = options.nextInteger();
        } else {
          throw Streams.subcommandSyntax(call, "XGROUP");
        }
        if (entriesRead < StreamGroups.UNKNOWN) {
          throw new CommandException("ERR value for ENTRIESREAD must be positive or -1");
        }
      }
      return new Start(createsStream, entriesRead);
    }
  }

  public static void addTo(Handlers handlers) {
    handlers
        .addContainer("xgroup")
        .add("xgroup|create", GroupCommands::create)
        .add("xgroup|setid", GroupCommands::setId)
        .add("xgroup|destroy", GroupCommands::destroy)
        .add("xgroup|createconsumer", GroupCommands::createConsumer)
        .add("xgroup|delconsumer", GroupCommands::deleteConsumer);
  }

  private static void create(Call call) {
    Start start = Start.parse(call, true);
    Streams.refuseIfReserved(call, StreamGroups.isReserved(call.arg(GROUP)));
    try (StreamValue stream = edit(call, start.createsStream())) {
      refuseRepeatedOptions(call, 3);
      StreamId lastId = call.is(4, "$") ? stream.lastId() : StreamIds.exact(call, 4);
      if (stream.groups().create(call.arg(GROUP), lastId, start.entriesRead()) == null) {
        throw new CommandException("BUSYGROUP Consumer Group name already exists");
      }
    }
    changed(call, Event.stream("xgroup-create"));
    call.reply().ok();
  }

  private static void setId(Call call) {
    Start start = Start.parse(call, false);
    try (StreamValue stream = edit(call, false)) {
      Group group = Streams.groupOfSubcommand(call, stream);
      refuseRepeatedOptions(call, 2);
      StreamId lastId = call.is(4, "$") ? stream.lastId() : StreamIds.orExtreme(call, 4, 0);
      stream.groups().move(group, lastId, start.entriesRead());
    }
    changed(call, Event.stream("xgroup-setid"));
    call.reply().ok();
  }

  private static void destroy(Call call) {
    Group group;
    try (StreamValue stream = edit(call, false)) {
      group = Streams.findGroup(call, stream, GROUP);
      if (group != null) {
        stream.groups().destroy(group);
      }
    }
    if (group != null) {
      changed(call, Event.stream("xgroup-destroy"));
    }
    call.reply().integer(group == null ? 0 : 1);
  }

  private static void createConsumer(Call call) {
    boolean isNew;
    try (StreamValue stream = edit(call, false)) {
      StreamConsumers consumers = consumers(call, stream);
      isNew = consumers.find(Streams.consumerName(call, 4)) == null;
      if (isNew) {
        if (StreamGroups.isReserved(call.arg(GROUP))) {
          requireNonNull(stream.groups().idempotentIds()).replay(call.arg(4));
        } else {
          consumers.create(call.arg(4), call.now(), StreamConsumers.NEVER);
        }
      }
    }
    if (isNew) {
      changed(call, Delivery.CONSUMER_CREATED);
    }
    call.reply().integer(isNew ? 1 : 0);
  }

  private static void deleteConsumer(Call call) {
    Consumer consumer;
    long pending;
    try (StreamValue stream = edit(call, false)) {
      StreamConsumers consumers = consumers(call, stream);
      consumer = consumers.find(Streams.consumerName(call, 4));
      pending = consumer == null ? 0 : consumers.delete(consumer);
    }
    if (consumer != null) {
      changed(call, Event.stream("xgroup-delconsumer"));
    }
    call.reply().integer(pending);
  }

  private static StreamValue edit(Call call, boolean mayBeAbsent) {
    if (!Streams.findToWrite(call, KEY) && !mayBeAbsent) {
      throw new CommandException(
          "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want"
              + " to use the MKSTREAM option to create an empty stream automatically.");
    }
    return Streams.edit(call, KEY);
  }

  private static StreamConsumers consumers(Call call, StreamValue stream) {
    return stream.groups().consumers(Streams.groupOfSubcommand(call, stream));
  }

  private static void refuseRepeatedOptions(Call call, int mostWords) {
    if (call.count() > FIRST_OPTION + mostWords) {
      throw Streams.subcommandSyntax(call, "XGROUP");
    }
  }

  private static void changed(Call call, Event event) {
    call.replicate();
    if (!StreamGroups.isReserved(call.arg(GROUP))) {
      call.changed(call.key(KEY), event);
    }
  }
}
