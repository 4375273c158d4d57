package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.config.Settings;
import io.baton.node.data.KeyName;
import io.baton.node.keystats.BigKeys.BigKey;
import io.baton.node.keystats.HeavyHitters.Hitter;
import io.baton.node.keystats.HotKeys;
import io.baton.node.keystats.KeyStats;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** KEYSTATS. */
public final class KeyStatsCommand {
  private final Settings settings;
  private final KeyStats keyStats;

  public KeyStatsCommand(Settings settings, KeyStats keyStats) {
    this.settings = settings;
    this.keyStats = keyStats;
  }

  public void addTo(Handlers handlers) {
    handlers.add("keystats", this::describe);
  }

  private void describe(Call call) {
    Replies reply = call.reply();
    HotKeys hot = keyStats.hot();
    reply.map(6);
    reply.field("commands-per-second", hot.commandsPerSecond());
    list(reply, "hot-reads", hot.reads(), key -> hotKey(reply, key));
    list(reply, "hot-writes", hot.writes(), key -> hotKey(reply, key));
    list(
        reply,
        "hot-slots",
        settings.isClustered() ? hot.slots() : List.of(),
        slot -> {
          reply.array(2);
          reply.integer(ByteBuffer.wrap(slot.name().toArray()).getShort());
          reply.integer(hot.perSecond(slot.weight()));
        });
    list(reply, "biggest", keyStats.big().list(), key -> bigKey(reply, key));
    list(
        reply,
        "large-replies",
        keyStats.largeReplies().entrySet(),
        use -> {
          row(reply, 5, use.getKey().key());
          reply.bulk(use.getKey().command());
          reply.integer(use.getValue().lastBytes());
          reply.integer(use.getValue().count());
        });
  }

  private void hotKey(Replies reply, Hitter key) {
    reply.array(3);
    reply.integer(key.database());
    reply.bulk(key.name().toArray());
    reply.integer(keyStats.hot().perSecond(key.weight()));
  }

  private static void bigKey(Replies reply, BigKey key) {
    row(reply, 5, key.name());
    reply.bulk(key.type().label());
    reply.integer(key.bytes());
    reply.integer(key.elements());
  }

  private static void row(Replies reply, int fields, KeyName name) {
    reply.array(fields);
    reply.integer(name.database());
    reply.bulk(name.key().toArray());
  }

  private static <T> void list(Replies reply, String name, Collection<T> rows, Consumer<T> writer) {
    reply.bulk(name);
    reply.array(rows.size());
    rows.forEach(writer);
  }
}
