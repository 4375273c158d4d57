package io.baton.proxy.session;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.remote.topology.SlotMap;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * WAIT. A node's own would hold up a shared connection, so the proxy asks each primary how far its
 * stream is, and then watches the replicas. The answer is the count of the shard with the fewest.
 */
final class ReplicaWait {
  private static final long MAX_PAUSE_MILLIS = 100;

  private final ProxyCall call;
  private final Backend backend;
  private final long wanted;
  private final long timeoutMillis;
  private final long begunMillis;

  private ReplicaWait(ProxyCall call) {
    this.call = call;
    this.backend = call.backend();
    this.wanted = Arguments.integer(call.request(), 1, Arguments.NOT_AN_INTEGER);
    this.timeoutMillis =
        Arguments.integer(call.request(), 2, "ERR timeout is not an integer or out of range");
    this.begunMillis = backend.millis();
  }

  static void run(ProxyCall call) {
    var wait = new ReplicaWait(call);
    if (wait.timeoutMillis < 0) {
      throw new CommandRefusal("ERR timeout is negative");
    }
    // The nodes decide whether this client may wait at all.
    call.reply(
        ShardCommands.askAll(call, RespWriter.encode("WAIT", "0", "0"))
            .thenCompose(
                _ ->
                    ProxyCall.allOf(wait.backend.routes().shards().stream().map(wait::on).toList()))
            .thenApply(counts -> Collections.min(counts, Comparator.comparingLong(Reply::asLong))));
  }

  private CompletableFuture<Reply> on(SlotMap.Route shard) {
    var count = new CompletableFuture<Reply>();
    var _ =
        backend
            .control()
            .offsetOf(shard.primary())
            .thenAccept(
                offset ->
                    look(shard.slots().next(0), offset < 0 ? Long.MAX_VALUE : offset, 0, count));
    return count;
  }

  private void look(int slot, long offset, long pauseMillis, CompletableFuture<Reply> result) {
    SlotMap.Route shard = backend.routes().shardOf(slot);
    List<CompletableFuture<Long>> offsets =
        shard == null
            ? List.of()
            : shard.replicas().stream().map(backend.control()::offsetOf).toList();
    var _ =
        CompletableFuture.allOf(offsets.toArray(CompletableFuture<?>[]::new))
            .thenRun(
                () -> {
                  long count =
                      offsets.stream().filter(replica -> replica.resultNow() >= offset).count();
                  boolean late =
                      timeoutMillis > 0 && backend.millis() - begunMillis >= timeoutMillis;
                  if (count >= wanted || late || call.dispatcher().isClosed()) {
                    result.complete(new Reply.Int(count));
                  } else {
                    long next = Math.min(2 * pauseMillis + 1, MAX_PAUSE_MILLIS);
                    backend.loop().schedule(pauseMillis, () -> look(slot, offset, next, result));
                  }
                });
  }
}
