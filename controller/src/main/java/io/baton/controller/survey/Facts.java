package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.OpenMove;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.KnownError;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * What a node says about itself.
 *
 * @param problem why it said nothing, or empty
 * @param persistent whether it has save points or an append-only file
 */
public record Facts(String problem, InfoFields info, boolean persistent, List<OpenMove> moves) {
  /** What a target keeps free on its machine. */
  private static final long RESERVE_BYTES = 32L << 20;

  /** Only a node that evicts for a move has this field in INFO. */
  private static final String EVICTABLE = "mem_evictable";

  static CompletableFuture<Facts> gather(NodeClient nodes, NodeRef node) {
    Endpoint at = node.address();
    CompletableFuture<Facts> facts =
        nodes
            .ask(at, Reply::asText, "CLUSTER", "MYID")
            .thenAccept(id -> NodeClient.requireIdentity(node, id))
            .thenCompose(_ -> nodes.info(at, "INFO"))
            .thenCompose(info -> complete(nodes, at, info));
    return RetryableException.recover(facts, silence -> completedFuture(ofSilent(silence)));
  }

  static Facts ofSilent(RetryableException silence) {
    return new Facts(silence.reason(), new InfoFields(Map.of()), false, List.of());
  }

  private static CompletableFuture<Facts> complete(NodeClient nodes, Endpoint at, InfoFields info) {
    if (!isBaton(info)) {
      return completedFuture(new Facts("", info, false, List.of()));
    }
    return hasSavePoints(nodes, at)
        .thenApply(saves -> saves || info.number("aof_enabled") == 1)
        .thenCompose(
            persistent ->
                nodes
                    .ask(at, MoveReport::listOf, "CLUSTER", "SLOTSTATUS")
                    .thenApply(moves -> moves.stream().map(MoveReport::move).toList())
                    .thenApply(moves -> new Facts("", info, persistent, moves)));
  }

  /** Many configurations rename CONFIG. Such a node is taken to have save points, as by default. */
  private static CompletableFuture<Boolean> hasSavePoints(NodeClient nodes, Endpoint at) {
    return RetryableException.recover(
        nodes.ask(
            at, reply -> !reply.asList().getLast().asText().isEmpty(), "CONFIG", "GET", "save"),
        failure ->
            failure.is(KnownError.UNKNOWN_COMMAND)
                ? completedFuture(true)
                : CompletableFuture.failedFuture(failure));
  }

  private static boolean isBaton(InfoFields info) {
    return info.text("server_name").equals("baton");
  }

  Status.Node describe(
      NodeRef node, Status.Role role, boolean hasLed, Status.Health health, State state) {
    return new Status.Node(
        node.id(),
        node.address(),
        role,
        health,
        state.drained().contains(node.id()),
        zone(),
        keys(),
        usedBytes(),
        info.number("maxmemory"),
        hasLed && role == Status.Role.REPLICA && !answers(),
        moves,
        info.text("run_id"),
        info.number("master_repl_offset"),
        info.isStarting(),
        wholeDatabases());
  }

  public boolean isBaton() {
    return isBaton(info);
  }

  public boolean answers() {
    return problem.isEmpty();
  }

  public String zone() {
    return info.text("availability_zone");
  }

  public long keys() {
    return info.keys();
  }

  private List<Status.WholeDatabase> wholeDatabases() {
    return info.databases().stream()
        .filter(DatabaseLayout.of(info)::isWhole)
        .map(
            index ->
                new Status.WholeDatabase(
                    index, DatabaseLayout.slotOfWhole(index), info.number("db" + index)))
        .toList();
  }

  /** What counts against its maxmemory. */
  public long usedBytes() {
    return Math.max(0, info.number("used_memory") - info.number("mem_not_counted_for_evict"));
  }

  /** About how much its maxmemory-policy could free. */
  public long evictableBytes() {
    return info.number(EVICTABLE);
  }

  /** Whether it makes room for a move by evicting any key, so also those of an earlier move. */
  public boolean evictsAnyKey() {
    return info.fields().containsKey(EVICTABLE)
        && info.text("maxmemory_policy").startsWith("allkeys-");
  }

  /** How much more data fits on its machine. Other servers do not say. */
  public long machineRoomBytes() {
    return isBaton()
        ? Math.max(0, info.number("available_system_memory") - RESERVE_BYTES)
        : Long.MAX_VALUE;
  }

  /** How much more data fits in its maxmemory and on its machine. */
  public long roomBytes() {
    long limit = info.number("maxmemory");
    long machine = machineRoomBytes();
    return Math.max(0, limit == 0 ? machine : Math.min(machine, limit - usedBytes()));
  }
}
