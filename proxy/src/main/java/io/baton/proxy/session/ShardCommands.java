package io.baton.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.command.ProxyPolicy.Merge;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Queries;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.topology.SlotMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Commands that go to every shard's primary. */
final class ShardCommands {
  /** How often a command is repeated because slots moved while it ran. */
  private static final int MAX_REPEATS = 3;

  private ShardCommands() {}

  /** Each shard is named by one of its slots, so that a failover is followed. */
  static CompletableFuture<List<Reply>> askAll(ProxyCall call, byte[] request) {
    Effect effect = call.effect().onPrimary();
    return ProxyCall.allOf(
        call.backend().routes().shards().stream()
            .map(shard -> call.dispatcher().ask(request, shard.slots().next(0), effect))
            .toList());
  }

  static void onAll(ProxyCall call, Merge merge) {
    byte[] request = call.bytes();
    call.reply(
        call.backend()
            .topology()
            .refresh()
            .thenCompose(_ -> askAll(call, request))
            .thenApply(replies -> ReplyMerger.merge(merge, replies)));
  }

  static void onAllKeys(ProxyCall call, Merge merge) {
    if (call.backend().routes().isClustered()) {
      call.reply(
          untilUndisturbed(call, call.bytes(), MAX_REPEATS)
              .thenApply(replies -> ReplyMerger.merge(merge, replies)));
    } else {
      call.forward(0, call.effect().onPrimary());
    }
  }

  /**
   * Repeats the command if slots moved while it ran, since their keys may have been missed or
   * counted twice.
   */
  private static CompletableFuture<List<Reply>> untilUndisturbed(
      ProxyCall call, byte[] request, int repeatsLeft) {
    SlotMap before = call.backend().routes();
    return askAll(call, request)
        .thenCompose(
            replies ->
                call.backend()
                    .topology()
                    .refresh()
                    .thenCompose(
                        after ->
                            repeatsLeft == 0 || after.hasPrimariesOf(before)
                                ? completedFuture(replies)
                                : untilUndisturbed(call, request, repeatsLeft - 1)));
  }

  /**
   * Uses new connections, since the shared ones are stuck behind the script that is to be killed.
   */
  static void kill(ProxyCall call) {
    List<CompletableFuture<Reply>> parts = new ArrayList<>();
    for (SlotMap.Route shard : call.backend().routes().shards()) {
      Connection connection =
          call.backend().shared().single(shard.primary(), call.dispatcher().profile());
      parts.add(Queries.ask(connection, call.bytes()));
    }
    call.reply(
        CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
            .thenApply(
                _ ->
                    parts.stream()
                        .map(CompletableFuture::resultNow)
                        .min(Comparator.comparing(reply -> reply.isError(ErrorCode.NOTBUSY)))
                        .orElseThrow()));
  }
}
