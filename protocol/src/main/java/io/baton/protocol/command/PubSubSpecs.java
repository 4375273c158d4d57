package io.baton.protocol.command;

import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.MAY_REPLICATE;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.PUBSUB;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.NOT_KEY;

import java.util.List;

/** Commands that send messages and listen to them. A shard channel is routed as a key is. */
final class PubSubSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "pubsub",
          pubSub("subscribe", -2, "Listens to channels.")
              .syntax("channel [channel ...]")
              .flags(NOSCRIPT),
          pubSub("unsubscribe", -1, "Stops listening to some channels, or to all.")
              .syntax("[channel ...]")
              .flags(NOSCRIPT),
          pubSub("psubscribe", -2, "Listens to every channel that matches a pattern.")
              .syntax("pattern [pattern ...]")
              .flags(NOSCRIPT),
          pubSub("punsubscribe", -1, "Stops listening to some patterns, or to all.")
              .syntax("[pattern ...]")
              .flags(NOSCRIPT),
          pubSub("ssubscribe", -2, "Listens to shard channels of one slot.")
              .syntax("channel [channel ...]")
              .flags(NOSCRIPT)
              .keys(KeySpec.from(1, 1, NOT_KEY)),
          pubSub("sunsubscribe", -1, "Stops listening to some shard channels, or to all.")
              .syntax("[channel ...]")
              .flags(NOSCRIPT)
              .keys(KeySpec.from(1, 1, NOT_KEY)),
          pubSub("publish", 3, "Sends a message to a channel, and counts this node's receivers.")
              .syntax("channel message")
              .flags(FAST, MAY_REPLICATE),
          pubSub("spublish", 3, "Sends a message to a shard channel.")
              .syntax("channel message")
              .flags(FAST, MAY_REPLICATE)
              .keys(KeySpec.at(1, NOT_KEY)),
          command("pubsub", -2, "Describes this node's subscriptions."),
          pubSub("pubsub|channels", -2, "Lists the channels that have a subscriber on this node.")
              .syntax("[pattern]"),
          pubSub("pubsub|shardchannels", -2, "Lists the shard channels that have one.")
              .syntax("[pattern]"),
          pubSub("pubsub|numsub", -2, "Counts this node's subscribers of each channel.")
              .syntax("[channel ...]"),
          pubSub("pubsub|shardnumsub", -2, "Counts this node's subscribers of each shard channel.")
              .syntax("[channel ...]"),
          pubSub("pubsub|numpat", 2, "Counts the patterns that have a subscriber on this node."),
          command("pubsub|help", 2, "Lists the subcommands.").flags(LOADING, STALE));

  private PubSubSpecs() {}

  private static CommandSpec.Builder pubSub(String name, int arity, String summary) {
    return command(name, arity, summary).flags(PUBSUB, LOADING, STALE);
  }
}
