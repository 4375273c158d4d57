package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.Numbers;
import io.baton.protocol.command.ProxyPolicy.Merge;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.Queries;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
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
            .thenApply(
                replies ->
                    ReplyMerger.merge(merge, replies, call.backend().environment().random())));
  }

  static void onAllKeys(ProxyCall call, Merge merge) {
    if (!call.backend().routes().isClustered() || call.staysInWholeDatabase()) {
      call.forward(call.slot(), call.effect().onPrimary());
      return;
    }
    CompletableFuture<List<byte[]>> frames = untilUndisturbed(call, call.bytes(), MAX_REPEATS);
    if (merge == Merge.CONCATENATE) {
      call.finish(frames.thenAccept(lists -> sendJoined(call, lists)));
    } else {
      call.reply(
          frames.thenApply(
              each ->
                  ReplyMerger.merge(
                      merge,
                      each.stream().map(ShardCommands::parse).toList(),
                      call.backend().environment().random())));
    }
  }

  /** CONFIG SET. A replica needs a setting too, since it may take over. */
  static void configure(ProxyCall call) {
    byte[] request = call.bytes();
    call.reply(
        call.backend()
            .topology()
            .refresh()
            .thenCompose(
                routes -> {
                  List<Endpoint> nodes = List.copyOf(routes.nodes());
                  return Futures.all(
                          nodes.stream()
                              .map(
                                  node -> Queries.ask(call.dispatcher().shared().to(node), request))
                              .toList())
                      .thenApply(replies -> outcome(nodes, replies));
                }));
  }

  private static Reply outcome(List<Endpoint> nodes, List<Reply> replies) {
    long taken = replies.stream().filter(Reply.Status.class::isInstance).count();
    for (int i = 0; taken > 0 && i < replies.size(); i++) {
      if (replies.get(i) instanceof Reply.Failure(String error)) {
        return new Reply.Failure(
            "ERR Only %d of %d nodes have taken the change. %s has not: %s"
                .formatted(taken, nodes.size(), nodes.get(i), error));
      }
    }
    return replies.getFirst();
  }

  /** Parsed, a list of short keys would take ten times the memory. */
  private static void sendJoined(ProxyCall call, List<byte[]> lists) {
    long elements = 0;
    for (byte[] list : lists) {
      if (list[0] != '*') {
        call.recipient().take(list);
        return;
      }
      elements += Numbers.parseLong(list, 1, firstLineBytes(list) - 3);
    }
    ReplyQueue replies = call.session().replies();
    replies.push(("*" + elements + "\r\n").getBytes(US_ASCII));
    lists.forEach(list -> replies.push(list, firstLineBytes(list)));
    call.recipient().take(new byte[0]);
  }

  private static int firstLineBytes(byte[] frame) {
    int end = 0;
    while (frame[end] != '\n') {
      end++;
    }
    return end + 1;
  }

  private static Reply parse(byte[] frame) {
    return ProxyCall.success(Frames.parse(frame, 0, frame.length));
  }

  /**
   * Repeats the command if slots moved while it ran, since their keys may have been missed or
   * counted twice.
   */
  private static CompletableFuture<List<byte[]>> untilUndisturbed(
      ProxyCall call, byte[] request, int repeatsLeft) {
    SlotMap before = call.backend().routes();
    Dispatcher dispatcher = call.dispatcher();
    Effect effect = call.effect().onPrimary();
    dispatcher.releaseGathered();
    return Futures.all(
            before.shards().stream()
                .map(shard -> dispatcher.askForFrame(request, shard.slots().next(0), effect))
                .toList())
        .thenCompose(
            frames ->
                call.backend()
                    .topology()
                    .refresh()
                    .thenCompose(
                        after ->
                            repeatsLeft == 0
                                    || after.hasPrimariesOf(before)
                                    || dispatcher.isClosed()
                                ? completedFuture(frames)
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
        Futures.all(parts)
            .thenApply(
                replies ->
                    replies.stream()
                        .min(Comparator.comparing(reply -> reply.isError(ErrorCode.NOTBUSY)))
                        .orElseThrow()));
  }
}
