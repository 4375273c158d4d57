package io.baton.node.role;

import io.baton.node.replication.Replica;
import io.baton.protocol.resp.ErrorCode;

/**
 * The controller of a standalone group, if one has adopted it. Otherwise only GROUP LEAD can
 * replace a silent primary, which has no lease and merely asks the members after a pause.
 */
final class ControllerElector implements Elector {
  private static final long HANDOVER_MILLIS = 5000;

  private final Group group;
  private final GroupMonitor monitor;
  private final Switchovers switchovers;
  private boolean asked;

  ControllerElector(Group group, GroupMonitor monitor, Switchovers switchovers) {
    this.monitor = monitor;
    this.group = group;
    this.switchovers = switchovers;
  }

  @Override
  public boolean isPresent() {
    return group.isAdopted();
  }

  @Override
  public boolean hasLeaseLapsed() {
    return group.isAdopted() ? group.hasLeaseLapsed() : monitor.isUnsure();
  }

  @Override
  public Lapse lapse() {
    return new Lapse(
        group.isAdopted()
            ? "neither the controller nor a replica has renewed this primary's lease"
            : "this primary stood still, so it asks its group whether it still leads",
        /* stopsReads= */ group.isAdopted(),
        group.lease().timeoutMillis() / 2,
        ErrorCode.MASTERDOWN,
        "This primary is out of touch with its group, and may have been replaced. If it"
            + " has not, send it GROUP LEAD");
  }

  @Override
  public boolean isCandidate(Replica replica) {
    return replica.priority() > 0 && !replica.runId().isEmpty() && group.mayHandOverTo(replica);
  }

  @Override
  public long handoverMillis() {
    return HANDOVER_MILLIS;
  }

  @Override
  public boolean handOver() {
    if (!asked && !switchovers.isRunning()) {
      asked = true;
      switchovers.beginWithAny(this::isCandidate, HANDOVER_MILLIS);
    }
    return switchovers.isRunning();
  }

  @Override
  public boolean awaitsConfirmation() {
    return switchovers.isAskingOrLingering();
  }

  @Override
  public void stopHandingOver() {
    asked = false;
  }
}
