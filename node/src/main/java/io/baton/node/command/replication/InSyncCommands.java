package io.baton.node.command.replication;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.role.ControllerSyncElector;
import io.baton.node.role.Group;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InSyncSet;

/** The commands with which a controller records a group's in-sync set. */
public record InSyncCommands(Settings settings, Group group, ControllerSyncElector elector) {
  private static final long WAIT_MILLIS = 1000;

  public void addTo(Handlers handlers) {
    handlers.add("group|proposal", this::proposal).add("group|recorded", this::recorded);
  }

  private void proposal(Call call) {
    requireMember();
    if (elector.proposal() != null || !call.mayBlock()) {
      describeProposal(call.reply());
      return;
    }
    Connection.Deferred deferred = Connection.of(call).defer();
    deferred.interruptibleBy(this::describeProposal);
    deferred.whenOver(elector.onProposal(deferred::timeOut));
    deferred.timeOutAfter(WAIT_MILLIS);
  }

  /** The group and its epoch, and the proposal if there is one. */
  private void describeProposal(Replies reply) {
    InSyncSet proposal = elector.proposal();
    GroupStatus status = group.status();
    reply.array(proposal == null ? 2 : 3);
    reply.bulk(status.group());
    reply.integer(status.epoch());
    if (proposal != null) {
      reply.bulk(proposal.toString());
    }
  }

  private void recorded(Call call) {
    if (call.count() > 4) {
      throw CommandException.syntax();
    }
    requireMember();
    elector.recorded(set(call, 2), call.count() == 4 ? set(call, 3) : null);
    call.reply().ok();
  }

  private static InSyncSet set(Call call, int position) {
    return InSyncSet.parse(call.text(position))
        .orElseThrow(() -> new CommandException("ERR Invalid in-sync set"));
  }

  private void requireMember() {
    if (settings.isClustered() || !group.isMember()) {
      throw new CommandException("ERR This node is in no group");
    }
  }
}
