package io.baton.node.role;

import io.baton.node.replication.Replica;

/** The controller of a standalone group, if one has adopted it. */
final class ControllerElector implements Elector {
  private static final long HANDOVER_MILLIS = 5000;

  private final Group group;
  private final Switchovers switchovers;
  private boolean asked;

  ControllerElector(Group group, Switchovers switchovers) {
    this.group = group;
    this.switchovers = switchovers;
  }

  @Override
  public boolean isPresent() {
    return group.isAdopted();
  }

  @Override
  public boolean hasLeaseLapsed() {
    return group.hasLeaseLapsed();
  }

  @Override
  public Lapse lapse() {
    return new Lapse(
        "neither the controller nor a replica has renewed this primary's lease",
        /* stopsReads= */ true,
        group.lease().timeoutMillis() / 2,
        "MASTERDOWN This primary is out of touch with its group, and may have been replaced");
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
