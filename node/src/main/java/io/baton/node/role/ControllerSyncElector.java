package io.baton.node.role;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.replication.Replica;
import io.baton.node.sync.SyncElector;
import io.baton.protocol.peer.InSyncSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A group's controller, as it records the in-sync set. Nodes do not know where it is, so it keeps a
 * GROUP PROPOSAL waiting on each, and brings the outcome with GROUP RECORDED.
 */
public final class ControllerSyncElector implements SyncElector {
  private final Supplier<Standalone> standalone;
  private final Settings settings;
  private final RoleState state;
  private final RoleHost host;
  private final Set<Runnable> collectors = new LinkedHashSet<>();
  private @Nullable InSyncSet proposal;
  private Consumer<InSyncSet> onOutcome = _ -> {};
  private InSyncSet hint = InSyncSet.NONE;
  private String hintedGroup = "";

  /** The group is made later, since it needs synchronous mode in its turn. */
  public ControllerSyncElector(
      Supplier<Standalone> standalone, Settings settings, RoleState state, RoleHost host) {
    this.standalone = standalone;
    this.settings = settings;
    this.state = state;
    this.host = host;
  }

  public @Nullable InSyncSet proposal() {
    return proposal;
  }

  /** Runs an action at the next proposal. The result cancels that. */
  public Runnable onProposal(Runnable action) {
    collectors.add(action);
    return () -> collectors.remove(action);
  }

  /** Takes what is on record, after the proposal that is named, if one is. */
  public void recorded(InSyncSet set, @Nullable InSyncSet answered) {
    hint = set;
    hintedGroup = scope();
    if (answered != null && answered.equals(proposal)) {
      proposal = null;
      onOutcome.accept(set);
    }
  }

  @Override
  public String scope() {
    return group().id();
  }

  @Override
  public String refusal() {
    return group().isAdopted()
        ? ""
        : "a controller must record the in-sync set. Add a replica, and run `baton cluster adopt`";
  }

  @Override
  public boolean leads() {
    return state.get() == RoleState.State.PRIMARY
        || (state.get() == RoleState.State.HANDING_OVER
            && !standalone.get().switchovers().isUnconfirmed());
  }

  @Override
  public boolean isSwitching() {
    return standalone.get().switchovers().isRunning();
  }

  @Override
  public boolean mayStand() {
    return leads()
        || (!isSwitching()
            && !host.isStopping()
            && (state.isRecovering() || settings.get(Directives.REPLICA_PRIORITY) > 0));
  }

  @Override
  public boolean hasPrimaryFailed() {
    return group().lease().leaderSilenceMillis() >= group().lease().timeoutMillis();
  }

  @Override
  public int rank() {
    return standalone.get().monitor().betterMates();
  }

  /** The members poll each other often while a link is down. */
  @Override
  public void orphaned() {}

  @Override
  public boolean mayJoin(Replica replica) {
    return group().includes(replica);
  }

  @Override
  public InSyncSet hint() {
    return hintedGroup.equals(scope()) ? hint : InSyncSet.NONE;
  }

  @Override
  public void propose(InSyncSet next, Consumer<InSyncSet> listener) {
    proposal = next;
    onOutcome = listener;
    List.copyOf(collectors).forEach(Runnable::run);
  }

  @Override
  public void withdraw() {
    proposal = null;
  }

  /** The controller has seen it, and holds the election. */
  @Override
  public void leadChanged() {}

  private Group group() {
    return standalone.get().group();
  }
}
