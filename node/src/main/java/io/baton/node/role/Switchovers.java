package io.baton.node.role;

import io.baton.node.Node;
import io.baton.node.call.CommandException;
import io.baton.node.data.Holds.Hold;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.role.Switchover.Phase;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A standalone node's part in switchovers, as the primary that leaves or as its heir. */
public final class Switchovers {
  /** A heir takes over only this soon after the end of the stream reached it. */
  static final long OFFER_MILLIS = 2000;

  private final Node node;
  private @Nullable Switchover current;
  private String lastFailure = "";

  /** The stream that this node wrote before it last handed over. */
  private String formerHistory = "";

  /**
   * What FAILOVER asks for.
   *
   * @param target null for the best replica
   * @param timeoutMillis 0 for none
   * @param force whether to switch at the timeout, and lose what the target lacks
   */
  public record Order(@Nullable Endpoint target, long timeoutMillis, boolean force) {}

  public Switchovers(Node node) {
    this.node = node;
  }

  /** FAILOVER. */
  public void begin(Order order) {
    require(current == null, "FAILOVER already in progress.");
    require(!node.replication().isReplica(), "FAILOVER is not valid when server is a replica.");
    List<Replica> replicas = node.replication().replicas();
    require(!replicas.isEmpty(), "FAILOVER requires connected replicas.");
    require(
        !order.force || (order.timeoutMillis > 0 && order.target != null),
        "FAILOVER with force option requires both a timeout and target HOST and IP.");
    Predicate<Replica> isWanted = replica -> replica.priority() > 0;
    if (order.target == null) {
      require(
          hasOnline(isWanted),
          "FAILOVER requires an online replica whose replica-priority is not 0.");
    } else {
      isWanted = replica -> replica.endpoint().equals(order.target);
      require(
          replicas.stream().anyMatch(isWanted), "FAILOVER target HOST and PORT is not a replica.");
      require(hasOnline(isWanted), "FAILOVER target replica is not online.");
    }
    start(order, isWanted);
  }

  /** Hands over to one of these replicas, if any is online. */
  void beginWithAny(Predicate<Replica> isWanted, long timeoutMillis) {
    if (hasOnline(isWanted)) {
      start(new Order(null, timeoutMillis, false), isWanted);
    }
  }

  public void abort(String reason) {
    if (current != null) {
      current.abort(reason);
    }
  }

  public boolean isRunning() {
    return current != null;
  }

  /** Whether nothing may be added to the stream. */
  public boolean isSealed() {
    return phase() == Phase.DRAINING;
  }

  /** Whether this node has asked its heir to lead, and has no answer yet. */
  public boolean isUnconfirmed() {
    return phase() == Phase.ASKING;
  }

  /** The hold that keeps clients from being bounced between two replicas. */
  public @Nullable Hold holdAsReplica() {
    return current == null ? null : current.holdAsReplica();
  }

  /** The state in the words of Valkey's INFO. */
  public String state() {
    return switch (phase()) {
      case CATCHING_UP, ENROLLING, DRAINING -> "waiting-for-sync";
      case ASKING, LINGERING -> "failover-in-progress";
      case OVER -> "no-failover";
    };
  }

  /** Why the latest switchover failed, or empty. */
  public String lastFailure() {
    return lastFailure;
  }

  /** Where a replica that this node fed until it handed over should go instead, if anywhere. */
  public @Nullable Endpoint successorFor(String history) {
    PrimaryLink link = node.replication().primary();
    return link != null && !isUnconfirmed() && history.equals(formerHistory)
        ? link.endpoint()
        : null;
  }

  /** The heir's side of enrolling. */
  public void enrolAsHeir(String group, String primaryRunId) {
    PrimaryLink link = node.replication().primary();
    if (link == null || !link.isUp()) {
      throw new CommandException("ERR it is not in step with a primary");
    }
    require(!node.stopping().hasBegun(), "it is shutting down");
    node.group().include(group, link.endpoint(), primaryRunId);
  }

  /**
   * PSYNC FAILOVER, from a primary whose stream ends at an offset. It may be a repeat.
   *
   * @param epoch 0 if the primary is not Baton
   */
  public void takeOver(String history, long offset, long epoch) {
    Replication replication = node.replication();
    if (!replication.isReplica()) {
      require(
          history.equals(replication.id().previous()), "PSYNC FAILOVER can't be sent to a master.");
      return;
    }
    require(
        history.equals(replication.id().current()), "PSYNC FAILOVER replid must match my replid.");
    require(current == null && !node.stopping().hasBegun(), "it is shutting down or failing over");
    // After that time the primary may have resumed. One that forces the switch is further ahead.
    require(
        epoch == 0 || offset > replication.offset() || replication.dataAgeMillis() < OFFER_MILLIS,
        "the request came too late");
    node.log().info("Taking over at the primary's request");
    node.group().lead(epoch);
  }

  private void start(Order order, Predicate<Replica> isWanted) {
    lastFailure = "";
    current =
        new Switchover(
            node,
            order,
            isWanted,
            failure -> {
              current = null;
              lastFailure = failure;
            });
    formerHistory = node.replication().id().current();
    current.begin();
  }

  private Phase phase() {
    return current == null ? Phase.OVER : current.phase();
  }

  private boolean hasOnline(Predicate<Replica> isWanted) {
    return node.replication().replicas().stream().anyMatch(isWanted.and(replica -> replica.has(0)));
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }
}
