package io.baton.proxy.session;

import io.baton.protocol.command.ProxyPolicy.Merge;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Commands whose keys may be in several slots. Each slot's keys go as a command of their own. */
final class SplitCommands {
  private SplitCommands() {}

  static void run(ProxyCall call, Merge merge) {
    int step = call.spec().keys().getFirst().step();
    Effect effect = call.effect();
    Map<Integer, List<Integer>> bySlot = new LinkedHashMap<>();
    // An MSET that lacks a value is not split, so that its node refuses all of it.
    for (int key = 1; key < call.count() && (call.count() - 1) % step == 0; key += step) {
      bySlot.computeIfAbsent(call.slotAt(key), _ -> new ArrayList<>()).add(key);
    }
    if (bySlot.size() <= 1) {
      call.forward(call.slotAt(1), effect);
      return;
    }
    List<CompletableFuture<Reply>> parts = new ArrayList<>();
    bySlot.forEach(
        (slot, keys) -> {
          List<byte[]> arguments = new ArrayList<>(List.of(call.request().bytes(0)));
          keys.forEach(
              key ->
                  IntStream.range(key, key + step)
                      .mapToObj(call.request()::bytes)
                      .forEach(arguments::add));
          parts.add(call.dispatcher().ask(RespWriter.encode(arguments), slot, effect));
        });
    call.reply(
        (effect == Effect.WRITE
                ? Futures.all(parts).thenApply(SplitCommands::requireAllRan)
                : ProxyCall.allOf(parts))
            .thenApply(
                replies ->
                    merge == Merge.CONCATENATE
                        ? inKeyOrder(bySlot.values(), replies)
                        : ReplyMerger.merge(
                            merge, replies, call.backend().environment().random())));
  }

  /** An error must not read as if nothing had changed. */
  private static List<Reply> requireAllRan(List<Reply> replies) {
    long ran = replies.stream().filter(reply -> !(reply instanceof Reply.Failure)).count();
    for (Reply reply : replies) {
      if (ran > 0 && reply instanceof Reply.Failure(String error)) {
        throw new CommandRefusal(
            "%s (the command was split by slot, and ran in %d of its %d slots)"
                .formatted(error, ran, replies.size()));
      }
    }
    return replies.stream().map(ProxyCall::success).toList();
  }

  private static Reply inKeyOrder(Collection<List<Integer>> parts, List<Reply> replies) {
    Reply[] values = new Reply[parts.stream().mapToInt(List::size).sum()];
    Iterator<Reply> reply = replies.iterator();
    for (List<Integer> keys : parts) {
      Iterator<Reply> value = reply.next().asList().iterator();
      keys.forEach(key -> values[key - 1] = value.next());
    }
    return new Reply.Aggregate('*', List.of(values));
  }
}
