package io.baton.node.keystats;

import io.baton.node.call.Call;
import io.baton.node.data.Dataset;
import io.baton.node.data.KeyName;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.store.Key;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;

/**
 * Watches clients' commands for the keys that are used most, or answered at the greatest length.
 */
public final class KeyStats {
  /**
   * A key with a longer name is not listed as big or for its replies, since the name would be kept.
   */
  static final int MAX_NAME_BYTES = 64 * 1024;

  private static final int LARGE_BYTES = 64 * 1024;
  private static final int MAX_LARGE_REPLIES = 32;
  private static final long LARGE_REPLY_MILLIS = 60_000;

  private final Environment environment;
  private final Stats stats;
  private final HotKeys hot;
  private final BigKeys big;
  private final SequencedMap<Use, LargeReplies> largeReplies = new LinkedHashMap<>();
  private final Consumer<Key> sampleKey = this::sampleKey;
  private int sampledDatabase;
  private boolean sampledWrite;

  /** A command on a key. */
  public record Use(KeyName key, String command) {}

  /** The replies to one use that came less than a minute apart. */
  public record LargeReplies(long count, long lastBytes, long lastMillis) {}

  public KeyStats(Environment environment, Stats stats, Dataset dataset) {
    this.environment = environment;
    this.stats = stats;
    this.hot = new HotKeys(environment.random());
    this.big = new BigKeys(dataset);
  }

  public HotKeys hot() {
    return hot;
  }

  public BigKeys big() {
    return big;
  }

  public Map<Use, LargeReplies> largeReplies() {
    return Collections.unmodifiableMap(largeReplies);
  }

  /** Sees a command that has run. Most calls only count down. */
  public void ran(Call call, CommandSpec spec, int requestBytes, long replyBytes) {
    if (!call.namesKeys() || !spec.usesData()) {
      return;
    }
    boolean sampled = hot.isDue();
    if (sampled || requestBytes >= LARGE_BYTES || replyBytes >= LARGE_BYTES) {
      examine(call, spec, sampled, replyBytes);
    }
  }

  public void tick() {
    long now = environment.clock().millis();
    hot.tick(now, stats.perSecond(Stats.Counter.TOTAL_COMMANDS_PROCESSED));
    big.tick();
    largeReplies.values().removeIf(replies -> now - replies.lastMillis > LARGE_REPLY_MILLIS);
  }

  private void examine(Call call, CommandSpec spec, boolean sampled, long replyBytes) {
    boolean writes = spec.has(CommandFlag.WRITE) || spec.has(CommandFlag.MAY_WRITE);
    if (sampled) {
      sampledDatabase = call.database().index();
      sampledWrite = writes;
      call.forEachKey(sampleKey);
      hot.addCommand(call.slot());
    }
    if (writes) {
      big.look(call.database(), call.firstKey());
    }
    if (replyBytes >= LARGE_BYTES && call.firstKey().length() <= MAX_NAME_BYTES) {
      Use use = new Use(new KeyName(call.database().index(), call.firstKey()), spec.name());
      LargeReplies earlier = largeReplies.remove(use);
      long count = earlier == null ? 1 : earlier.count + 1;
      largeReplies.put(use, new LargeReplies(count, replyBytes, environment.clock().millis()));
      if (largeReplies.size() > MAX_LARGE_REPLIES) {
        largeReplies.pollFirstEntry();
      }
    }
  }

  private void sampleKey(Key key) {
    hot.addKey(sampledDatabase, key, sampledWrite);
  }
}
