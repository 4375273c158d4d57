package io.baton.node.command.pubsub;

import io.baton.cluster.Cluster;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.pubsub.PubSub;
import io.baton.node.pubsub.Topic;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.node.sync.HeldReplies;
import io.baton.protocol.Glob;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SUBSCRIBE, PUBLISH and PUBSUB, for channels, patterns and shard channels. */
public final class PubSubCommands {
  private static final int MAX_TOPICS_PER_CLIENT = 1_000_000;

  private final @Nullable Cluster cluster;
  private final PubSub pubSub;
  private final HeldReplies held;

  public PubSubCommands(PubSub pubSub, HeldReplies held, @Nullable Cluster cluster) {
    this.held = held;
    this.pubSub = pubSub;
    this.cluster = cluster;
  }

  public void addTo(Handlers handlers) {
    for (Kind kind : Kind.values()) {
      handlers
          .add(kind.word("subscribe"), call -> subscribe(call, kind))
          .add(kind.word("unsubscribe"), call -> unsubscribe(call, kind));
    }
    handlers
        .add("publish", call -> publish(call, Kind.CHANNEL))
        .add("spublish", call -> publish(call, Kind.SHARD_CHANNEL))
        .addContainer("pubsub")
        .add("pubsub|channels", call -> listChannels(call, Kind.CHANNEL))
        .add("pubsub|shardchannels", call -> listChannels(call, Kind.SHARD_CHANNEL))
        .add("pubsub|numsub", call -> countSubscribers(call, Kind.CHANNEL))
        .add("pubsub|shardnumsub", call -> countSubscribers(call, Kind.SHARD_CHANNEL))
        .add("pubsub|numpat", call -> call.reply().integer(pubSub().topics(Kind.PATTERN).size()));
  }

  private void subscribe(Call call, Kind kind) {
    Connection client = Connection.of(call);
    if (kind == Kind.SHARD_CHANNEL && !call.mayBlock()) {
      throw new CommandException("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
    }
    if (client.subscriptions().size() + call.count() - 1 > MAX_TOPICS_PER_CLIENT) {
      throw new CommandException(
          "ERR a client may have at most " + MAX_TOPICS_PER_CLIENT + " subscriptions");
    }
    client.requireRoomToRemember(
        IntStream.range(1, call.count())
            .mapToLong(at -> PubSub.bytesFor(call.arg(at).length()))
            .sum());
    List<Consumer<RespWriter>> receipts = new ArrayList<>();
    for (Topic topic : topics(call, 1, kind)) {
      pubSub().subscribe(client, topic);
      receipts.add(client.subscriptions().receipt("subscribe", kind, topic));
    }
    if ((kind != Kind.SHARD_CHANNEL || client.has(Capability.RELAY))
        && cluster != null
        && !cluster.interests().areKnown()) {
      // The receipt promises every later message, wherever that is published.
      cluster.interests().whenKnown(client.output().delay(kind));
    }
    receipts.forEach(client.output()::tell);
  }

  private void unsubscribe(Call call, Kind kind) {
    Connection client = Connection.of(call);
    List<Topic> topics =
        call.count() == 1 ? client.subscriptions().of(kind) : topics(call, 1, kind);
    if (topics.isEmpty()) {
      client.output().tell(client.subscriptions().receipt("unsubscribe", kind, null));
    }
    for (Topic topic : topics) {
      pubSub().unsubscribe(client, topic);
      client.output().tell(client.subscriptions().receipt("unsubscribe", kind, topic));
    }
  }

  private void publish(Call call, Kind kind) {
    byte[] channel = call.arg(1).toArray();
    byte[] message = call.arg(2).toArray();
    int copies = pubSub().deliver(new Topic(kind, channel), message);
    if (cluster != null) {
      // It may tell of a write that came before.
      held.afterCommit(() -> cluster.publish(kind == Kind.SHARD_CHANNEL, channel, message));
    } else {
      call.replicateMessage();
    }
    call.reply().integer(copies);
  }

  private void listChannels(Call call, Kind kind) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    Glob glob = call.count() == 3 ? new Glob(call.arg(2).toArray()) : Glob.forNames("*");
    List<byte[]> names =
        pubSub().topics(kind).stream().map(Topic::name).filter(glob::matches).toList();
    call.reply().array(names.size());
    names.forEach(call.reply()::bulk);
  }

  private void countSubscribers(Call call, Kind kind) {
    call.reply().array(2L * (call.count() - 2));
    for (Topic channel : topics(call, 2, kind)) {
      call.reply().bulk(channel.name());
      call.reply().integer(pubSub().subscriberCount(channel));
    }
  }

  private static List<Topic> topics(Call call, int firstPosition, Kind kind) {
    return call.parseEach(firstPosition, position -> new Topic(kind, call.arg(position).toArray()));
  }

  private PubSub pubSub() {
    return pubSub;
  }
}
