package io.baton.node.role;

import io.baton.node.call.CommandException;
import io.baton.node.config.Settings;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.role.Switchover.Phase;
import io.baton.protocol.peer.Promotion;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A standalone node's part in switchovers, as the primary that leaves or as its target. */
public final class Switchovers {
  /** A target takes over only this soon after the end of the stream reached it. */
  static final long OFFER_MILLIS = 2000;

  private final Group group;
  private final RoleState state;
  private final Replication replication;
  private final RoleHost host;
  private final Switchover.Context context;
  private @Nullable Switchover current;
  private String lastFailure = "";

  /** The stream that this node wrote before it last handed over. */
  private String formerId = "";

  /**
   * What FAILOVER asks for.
   *
   * @param target null for the best replica
   * @param timeoutMillis 0 for none
   * @param force whether to switch at the timeout, and lose what the target lacks
   */
  public record Order(@Nullable Endpoint target, long timeoutMillis, boolean force) {}

  Switchovers(
      Group group,
      RoleState state,
      Settings settings,
      Environment environment,
      Replication replication,
      Holds holds,
      RoleHost host) {
    this.group = group;
    this.state = state;
    this.replication = replication;
    this.host = host;
    this.context =
        new Switchover.Context(group, state, settings, environment, replication, holds, host);
  }

  /** FAILOVER. */
  public void begin(Order order) {
    require(current == null, "FAILOVER already in progress.");
    require(!replication.isReplica(), "FAILOVER is not valid when server is a replica.");
    List<Replica> replicas = replication.replicas();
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
    require(
        hasOnline(isWanted.and(group::mayHandOverTo)),
        group.sync().isOn()
            ? "FAILOVER in synchronous mode needs an in-sync replica."
            : "FAILOVER in an adopted group needs a member that answers; adopt the group again.");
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

  /** Whether this node has asked its target to lead, and has no answer yet. */
  boolean isUnconfirmed() {
    return phase() == Phase.ASKING;
  }

  boolean isAskingOrLingering() {
    return phase() == Phase.ASKING || phase() == Phase.LINGERING;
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

  /** Whether this node passes on the commands of the clients that it had as a primary. */
  public boolean forwards() {
    return group.successor() != null;
  }

  /** Why the latest switchover failed, or empty. */
  public String lastFailure() {
    return lastFailure;
  }

  /** Where a replica that this node fed until it handed over should go instead, if anywhere. */
  public @Nullable Endpoint successorFor(String history) {
    PrimaryLink link = replication.primary();
    return link != null
            && link.isUp()
            && state.get() == RoleState.State.REPLICA
            && history.equals(formerId)
        ? link.endpoint()
        : null;
  }

  /** The target's side of enrolling. */
  public void enrolAsTarget(String groupId, String primaryRunId) {
    PrimaryLink link = replication.primary();
    if (link == null || !link.isUp()) {
      throw new CommandException("ERR it is not in step with a primary");
    }
    require(!host.isStopping(), "it is shutting down");
    group.include(groupId, link.endpoint(), primaryRunId);
  }

  /**
   * PSYNC FAILOVER, from a primary whose stream ends at an offset. It may be a repeat.
   *
   * @param epoch 0 if the primary is not Baton
   */
  public void takeOver(String history, long offset, long epoch) {

    if (!replication.isReplica()) {
      require(
          history.equals(replication.id().previous()), "PSYNC FAILOVER can't be sent to a master.");
      return;
    }
    require(
        history.equals(replication.id().current()), "PSYNC FAILOVER replid must match my replid.");
    require(current == null && !host.isStopping(), "it is shutting down or failing over");
    require(
        epoch == 0 || epoch >= group.status().fenceEpoch(),
        "the controller is replacing its primary");
    // One that has restarted may lack what it acknowledged, although the stream's ID is the same.
    require(epoch == 0 || replication.hasPrimarysData(), "it has restarted meanwhile");
    // After that time the primary may have resumed. One that forces the switch is further ahead.
    require(
        epoch == 0 || offset > replication.offset() || replication.dataAgeMillis() < OFFER_MILLIS,
        "the request came too late");
    context.environment().log().info("Taking over at the primary's request");
    context.environment().host().reached(NodePoint.TAKING_OVER);
    replication.promoting(
        offset > replication.offset() ? Promotion.Cause.FORCED : Promotion.Cause.PLANNED);
    group.takeOver(epoch);
  }

  private void start(Order order, Predicate<Replica> isWanted) {
    lastFailure = "";
    current =
        new Switchover(
            context,
            order,
            isWanted.and(group::mayHandOverTo),
            failure -> {
              current = null;
              lastFailure = failure;
            });
    formerId = replication.id().current();
    current.begin();
  }

  private Phase phase() {
    return current == null ? Phase.OVER : current.phase();
  }

  private boolean hasOnline(Predicate<Replica> isWanted) {
    return replication.replicas().stream().anyMatch(isWanted.and(replica -> replica.has(0)));
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }
}
