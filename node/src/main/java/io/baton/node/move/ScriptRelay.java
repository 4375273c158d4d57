package io.baton.node.move;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.RemoteCall;
import io.baton.node.script.LuaText;
import io.baton.node.script.Script;
import io.baton.node.script.ScriptCache;
import io.baton.protocol.resp.RespWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * For a while after a handover, repeats each SCRIPT LOAD on the target. A client that gets NOSCRIPT
 * there after a redirect, as Redisson does, loads the script where its stale slot map points.
 */
final class ScriptRelay {
  private static final long RELAY_MILLIS = 60_000;

  private final NodeMoveHost shard;
  private final ScriptCache cache;
  private final Map<NodeId, Target> targets = new LinkedHashMap<>();

  private static final class Target {
    long serial;
    long untilMillis;
    boolean calling;

    Target(long serial) {
      this.serial = serial;
    }
  }

  ScriptRelay(NodeMoveHost shard, ScriptCache cache) {
    this.shard = shard;
    this.cache = cache;
  }

  /** Begins with the scripts that are newer than a serial. */
  void follow(NodeId id, long serial) {
    Target target = targets.computeIfAbsent(id, _ -> new Target(serial));
    target.untilMillis = shard.clock().millis() + RELAY_MILLIS;
  }

  void tick() {
    targets.values().removeIf(target -> shard.clock().millis() > target.untilMillis);
    targets.forEach(this::sendNext);
  }

  /** A load that fails is not repeated: the client still has its own remedy. */
  private void sendNext(NodeId id, Target target) {
    if (target.calling) {
      return;
    }
    Script script = cache.firstLoadedSince(target.serial);
    target.serial = script == null ? cache.lastSerial() : script.serial();
    if (script != null) {
      target.calling = true;
      List<byte[]> load = Stream.of("SCRIPT", "LOAD", script.source()).map(LuaText::bytes).toList();
      new RemoteCall(
          shard,
          id,
          _ -> {
            target.calling = false;
            tick();
          },
          RespWriter.encode(load));
    }
  }
}
