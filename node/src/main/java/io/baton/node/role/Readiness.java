package io.baton.node.role;

import static io.baton.node.config.Directives.CLUSTER_REQUIRE_FULL_COVERAGE;

import io.baton.cluster.membership.Topology;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Host;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Whether a node is fit to be given clients, slots or the lead. It serves before that too. */
public final class Readiness {
  private final Settings settings;
  private final Host host;
  private final Dataset dataset;
  private final Replication replication;
  private final RoleState roleState;
  private final Lease lease;
  private final SyncMode sync;
  private final @Nullable Topology topology;

  /** The first thing that is missing, or {@link #READY}. */
  public enum State {
    LOADING,
    WARMING_UP,
    /** A primary that has yet to learn whether it still leads, and has its shard's best data. */
    RECOVERING,
    /** A replica that is not in step with its primary, or not in a synchronous shard's set. */
    SYNCING,
    /** A primary whose lease has lapsed, or a node of a cluster that does not serve. */
    DOWN,
    READY;

    /** As INFO and the health page give it. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The topology is null outside a cluster. */
  public Readiness(
      Settings settings,
      Host host,
      Dataset dataset,
      Replication replication,
      RoleState roleState,
      Lease lease,
      SyncMode sync,
      @Nullable Topology topology) {
    this.sync = sync;
    this.settings = settings;
    this.host = host;
    this.dataset = dataset;
    this.replication = replication;
    this.roleState = roleState;
    this.lease = lease;
    this.topology = topology;
  }

  public State state() {
    PrimaryLink primary = replication.primary();
    if (dataset.isLoading()) {
      return State.LOADING;
    } else if (!host.isWarm()) {
      return State.WARMING_UP;
    } else if (roleState.isRecovering()) {
      return State.RECOVERING;
    } else if (primary != null && (!primary.isUp() || (sync.isOn() && !sync.isMember()))) {
      return State.SYNCING;
    }
    return isUp() ? State.READY : State.DOWN;
  }

  /** Whether it has its lease, and any cluster of its serves: {@code cluster_state}. */
  public boolean isUp() {
    return !lease.isLost()
        && (topology == null || topology.isUp(settings.get(CLUSTER_REQUIRE_FULL_COVERAGE)));
  }

  public boolean isReady() {
    return state() == State.READY;
  }
}
