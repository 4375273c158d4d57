package io.baton.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Query;
import io.baton.proxy.backend.Routes;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;

/** Commands that go to every shard's primary, and the rules by which their replies are merged. */
final class ShardCommands {
  /** How often a command is repeated because slots moved while it ran. */
  private static final int MAX_REPEATS = 3;

  private ShardCommands() {}

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.ALONE, call -> onAllKeys(call, ShardCommands::sum), "dbsize");
    commands.add(Ordering.ALONE, call -> onAllKeys(call, ShardCommands::concatenation), "keys");
    commands.add(Ordering.ALONE, call -> onAllKeys(call, ShardCommands::anyKey), "randomkey");
    commands.add(Ordering.ALONE, call -> onAllKeys(call, List::getFirst), "flushall", "flushdb");
    commands.add(
        Ordering.ALONE,
        call -> onAll(call, List::getFirst),
        "swapdb",
        "script|load",
        "script|flush",
        "function|load",
        "function|delete",
        "function|flush",
        "function|restore");
    commands.add(
        Ordering.ALONE,
        call -> onAll(call, replies -> byElement(replies, Math::min)),
        "script|exists");
    commands.add(
        Ordering.ALONE,
        call -> onAll(call, replies -> byElement(replies, Long::sum)),
        "pubsub|shardnumsub");
    commands.add(
        Ordering.ALONE, call -> onAll(call, ShardCommands::concatenation), "pubsub|shardchannels");
    commands.add(Ordering.ALONE, ShardCommands::kill, "script|kill", "function|kill");
  }

  static Reply sum(List<Reply> replies) {
    return new Reply.Int(replies.stream().mapToLong(Reply::asLong).sum());
  }

  /** Each shard is named by one of its slots, so that a failover is followed. */
  static CompletableFuture<List<Reply>> askAll(Call call, byte[] request) {
    Effect effect = call.effect().onPrimary();
    return Call.allOf(
        call.backend().routes().shards().stream()
            .map(shard -> call.dispatcher().ask(request, shard.slots().next(0), effect))
            .toList());
  }

  private static void onAll(Call call, Function<List<Reply>, Reply> merger) {
    byte[] request = call.bytes();
    call.reply(
        call.backend()
            .topology()
            .refresh()
            .thenCompose(_ -> askAll(call, request))
            .thenApply(merger));
  }

  private static void onAllKeys(Call call, Function<List<Reply>, Reply> merger) {
    if (call.backend().routes().isClustered()) {
      call.reply(untilUndisturbed(call, call.bytes(), MAX_REPEATS).thenApply(merger));
    } else {
      call.forward(0, call.effect().onPrimary());
    }
  }

  /** Slots that changed shard meanwhile may have been missed, or met twice. */
  private static CompletableFuture<List<Reply>> untilUndisturbed(
      Call call, byte[] request, int repeatsLeft) {
    Routes before = call.backend().routes();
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

  /** The shared connections wait behind the very script that is to be killed. */
  private static void kill(Call call) {
    List<CompletableFuture<Reply>> parts = new ArrayList<>();
    for (Routes.Shard shard : call.backend().routes().shards()) {
      var part = new CompletableFuture<Reply>();
      call.backend()
          .shared()
          .single(shard.primary(), call.dispatcher().profile())
          .send(new Query(call.bytes(), part::complete));
      parts.add(part);
    }
    call.reply(
        CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
            .thenApply(
                _ ->
                    parts.stream()
                        .map(CompletableFuture::resultNow)
                        .min(
                            Comparator.comparing(
                                reply ->
                                    reply instanceof Reply.Failure(String error)
                                        && error.startsWith("NOTBUSY")))
                        .orElseThrow()));
  }

  private static Reply concatenation(List<Reply> replies) {
    return new Reply.Aggregate(
        '*', replies.stream().flatMap(reply -> reply.asList().stream()).toList());
  }

  private static Reply anyKey(List<Reply> replies) {
    List<Reply> keys = replies.stream().filter(reply -> !(reply instanceof Reply.Nil)).toList();
    return keys.isEmpty()
        ? new Reply.Nil()
        : keys.get(ThreadLocalRandom.current().nextInt(keys.size()));
  }

  /** Merges the integers of equally long lists. Their other elements are the same in all. */
  private static Reply byElement(List<Reply> replies, LongBinaryOperator merger) {
    List<Reply> merged = new ArrayList<>(replies.getFirst().asList());
    for (Reply other : replies.subList(1, replies.size())) {
      for (int i = 0; i < merged.size(); i++) {
        if (merged.get(i) instanceof Reply.Int(long value)) {
          merged.set(i, new Reply.Int(merger.applyAsLong(value, other.asList().get(i).asLong())));
        }
      }
    }
    return new Reply.Aggregate('*', merged);
  }
}
