package io.baton.proxy.session;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Commands whose keys may be in several slots. Each slot's keys go as a command of their own. */
final class SplitCommands {
  private SplitCommands() {}

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.PIPELINED, call -> split(call, 1, SplitCommands::inKeyOrder), "mget");
    commands.add(
        Ordering.PIPELINED, call -> split(call, 2, (_, replies) -> replies.getFirst()), "mset");
    commands.add(
        Ordering.PIPELINED,
        call -> split(call, 1, (_, replies) -> ShardCommands.sum(replies)),
        "del",
        "unlink",
        "exists",
        "touch");
  }

  /** The merger is given each part's key positions, and the parts' replies. */
  private static void split(
      Call call, int step, BiFunction<Collection<List<Integer>>, List<Reply>, Reply> merger) {
    Effect effect = call.effect();
    Map<Integer, List<Integer>> bySlot = new LinkedHashMap<>();
    // An odd MSET goes whole, for its node to refuse.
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
    call.reply(Call.allOf(parts).thenApply(replies -> merger.apply(bySlot.values(), replies)));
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
