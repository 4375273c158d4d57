package io.baton.protocol.command;

import static io.baton.protocol.command.CommandFlag.ALLOW_SUBSCRIBED;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.MAY_REPLICATE;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.PUBSUB;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.NOT_KEY;
import static io.baton.protocol.command.ProxyPolicy.ANY_NODE;
import static io.baton.protocol.command.ProxyPolicy.Merge.CONCATENATE;
import static io.baton.protocol.command.ProxyPolicy.Merge.SUM_BY_ELEMENT;
import static io.baton.protocol.command.ProxyPolicy.OWN_CONNECTION;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import io.baton.protocol.command.ProxyPolicy.AllShards;
import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands that send messages and listen to them. A shard channel is routed as a key is. */
final class PubSubSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "pubsub",
          pubSub("subscribe", -2, "Listens to channels.")
              .syntax("channel [channel ...]")
              .flags(NOSCRIPT, ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("unsubscribe", -1, "Stops listening to some channels, or to all.")
              .syntax("[channel ...]")
              .flags(NOSCRIPT, ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("psubscribe", -2, "Listens to every channel that matches a pattern.")
              .syntax("pattern [pattern ...]")
              .flags(NOSCRIPT, ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("punsubscribe", -1, "Stops listening to some patterns, or to all.")
              .syntax("[pattern ...]")
              .flags(NOSCRIPT, ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("ssubscribe", -2, "Listens to shard channels of one slot.")
              .syntax("channel [channel ...]")
              .flags(NOSCRIPT)
              .keys(KeySpec.from(1, 1, NOT_KEY))
              .flags(ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("sunsubscribe", -1, "Stops listening to some shard channels, or to all.")
              .syntax("[channel ...]")
              .flags(NOSCRIPT)
              .keys(KeySpec.from(1, 1, NOT_KEY))
              .flags(ALLOW_SUBSCRIBED)
              .proxy(OWN_CONNECTION),
          pubSub("publish", 3, "Sends a message to a channel, and counts this node's receivers.")
              .syntax("channel message")
              .flags(FAST, MAY_REPLICATE)
              .proxy(new Emulated(InMulti.ALWAYS)),
          pubSub("spublish", 3, "Sends a message to a shard channel.")
              .syntax("channel message")
              .flags(FAST, MAY_REPLICATE)
              .keys(KeySpec.at(1, NOT_KEY))
              .proxy(new Emulated(InMulti.ALWAYS)),
          command("pubsub", -2, "Describes this node's subscriptions."),
          pubSub("pubsub|channels", -2, "Lists the channels that have a subscriber on this node.")
              .syntax("[pattern]")
              .proxy(ANY_NODE),
          pubSub("pubsub|shardchannels", -2, "Lists the shard channels that have one.")
              .syntax("[pattern]")
              .proxy(new AllShards(CONCATENATE)),
          pubSub("pubsub|numsub", -2, "Counts this node's subscribers of each channel.")
              .syntax("[channel ...]")
              .proxy(ANY_NODE),
          pubSub("pubsub|shardnumsub", -2, "Counts this node's subscribers of each shard channel.")
              .syntax("[channel ...]")
              .proxy(new AllShards(SUM_BY_ELEMENT)),
          pubSub("pubsub|numpat", 2, "Counts the patterns that have a subscriber on this node.")
              .proxy(ANY_NODE),
          command("pubsub|help", 2, "Lists the subcommands.")
              .flags(LOADING, STALE)
              .proxy(STATELESS));

  private PubSubSpecs() {}

  private static CommandSpec.Builder pubSub(String name, int arity, String summary) {
    return command(name, arity, summary).flags(PUBSUB, LOADING, STALE);
  }
}
