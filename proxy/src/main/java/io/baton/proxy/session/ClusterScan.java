package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.protocol.KeySlot;
import io.baton.protocol.ScanMark;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.TopologyRefresher;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * SCAN in the order of the slots, whoever has them. A node's cursor has the slot in its low 14 bits
 * and a position in that slot above them. A position means nothing on another node, so the proxy's
 * cursor also has a mark of the node, and a slot that has changed node is begun again.
 */
final class ClusterScan {

  private static final int MAX_TRIES = 10;

  private final ProxyCall call;
  private final List<byte[]> arguments;
  private final boolean sharded;
  private final long cursor;
  private final int slot;

  private ClusterScan(ProxyCall call, long cursor) {
    this.call = call;
    this.arguments = call.arguments();
    this.sharded = call.backend().routes().isClustered() && !call.staysInWholeDatabase();
    this.cursor = cursor;
    this.slot = sharded ? (int) (cursor & (KeySlot.COUNT - 1)) : call.slot();
  }

  static void run(ProxyCall call) {
    try {
      call.reply(
          new ClusterScan(call, Long.parseUnsignedLong(call.request().text(1))).page(MAX_TRIES));
    } catch (NumberFormatException e) {
      throw new CommandRefusal("ERR invalid cursor");
    }
  }

  /** A page counts only if its node says afterwards that it still has the slots. */
  private CompletableFuture<Reply> page(int triesLeft) {
    SlotMap before = call.backend().routes();
    Endpoint node = before.primaryOf(slot);
    if (node == null || triesLeft == 0) {
      return failedFuture(
          new CompletionException(
              new CommandRefusal(
                  "CLUSTERDOWN The proxy cannot tell which node has the next keys")));
    }
    long start = ScanMark.in(cursor) == markOf(node) ? ScanMark.position(cursor) : slot;
    TopologyRefresher topology = call.backend().topology();
    return ask(start, new ArrayList<>())
        .thenCompose(
            reply ->
                topology
                    .refreshFrom(node)
                    .thenCompose(
                        after -> {
                          int end = Math.min(endOfRun(before, node), endOfRun(after, node));
                          return topology.cameFrom(node) && end > slot
                              ? completedFuture(clip(reply.asList(), node, end))
                              : page(triesLeft - 1);
                        }));
  }

  /** Goes on until the bits that are kept of the cursor change, or a scan would never end. */
  private CompletableFuture<Reply> ask(long from, List<Reply> keys) {
    arguments.set(1, Long.toUnsignedString(from).getBytes(US_ASCII));
    return call.dispatcher()
        .ask(RespWriter.encode(arguments), slot, Effect.READ_OF_PRIMARY)
        .thenApply(reply -> ProxyCall.success(reply).asList())
        .thenCompose(
            page -> {
              long next = Long.parseUnsignedLong(page.getFirst().asText());
              keys.addAll(page.getLast().asList());
              return next != 0 && ScanMark.position(next) == ScanMark.position(from)
                  ? ask(next, keys)
                  : completedFuture(
                      new Reply.Aggregate(
                          '*', List.of(page.getFirst(), new Reply.Aggregate('*', keys))));
            });
  }

  /** The first slot from this one on that the node does not have. */
  private int endOfRun(SlotMap routes, Endpoint node) {
    int end = slot;
    while (end < KeySlot.COUNT && node.equals(routes.primaryOf(end))) {
      end++;
    }
    return end;
  }

  /** A node skips the slots of others, so what it found beyond its run is left for later. */
  private Reply clip(List<Reply> page, Endpoint node, int end) {
    long next = Long.parseUnsignedLong(page.getFirst().asText());
    boolean inRun = next != 0 && (!sharded || (next & (KeySlot.COUNT - 1)) < end);
    long result = inRun ? ScanMark.cursor(markOf(node), next) : sharded ? end % KeySlot.COUNT : 0;
    List<Reply> keys =
        page.getLast().asList().stream()
            .filter(key -> !sharded || KeySlot.of(((Reply.Bulk) key).bytes()) < end)
            .toList();
    return new Reply.Aggregate(
        '*',
        List.of(
            new Reply.Bulk(Long.toString(result).getBytes(US_ASCII)),
            new Reply.Aggregate('*', keys)));
  }

  /** The same on every proxy, so that any can go on with a scan. */
  private static long markOf(Endpoint node) {
    return ScanMark.of(node.toString().hashCode());
  }
}
