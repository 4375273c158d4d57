package io.baton.node.command.replication;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.command.Options;
import io.baton.node.config.Settings;
import io.baton.node.host.BusyScript;
import io.baton.node.role.Group;
import io.baton.node.role.Lease;
import io.baton.node.role.Switchovers;
import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;

/** FAILOVER and GROUP, which change the primary of standalone nodes. */
public final class SwitchoverCommands {
  static final long MAX_EPOCH = 999_999_999_999_999L;

  private final Settings settings;
  private final Switchovers switchovers;
  private final Lease lease;
  private final BusyScript busyScript;
  private final String runId;
  private final Group group;

  public SwitchoverCommands(
      Settings settings,
      Group group,
      Switchovers switchovers,
      Lease lease,
      BusyScript busyScript,
      String runId) {
    this.group = group;
    this.settings = settings;
    this.switchovers = switchovers;
    this.lease = lease;
    this.busyScript = busyScript;
    this.runId = runId;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("failover", this::failOver)
        .addContainer("group")
        .add("group|status", call -> group().status().writeTo(call.reply()))
        .add("group|join", this::join)
        .add("group|enrol", this::enrol)
        .add("group|adopt", this::adopt)
        .add("group|renew", this::renew)
        .add("group|fence", this::fence)
        .add("group|elect", this::elect)
        .add("group|lead", this::lead);
  }

  private void failOver(Call call) {
    if (settings.isClustered()) {
      throw new CommandException("ERR FAILOVER not allowed in cluster mode.");
    }
    if (call.count() == 2 && call.is(1, "ABORT")) {
      if (!switchovers.isRunning()) {
        throw new CommandException("ERR No failover in progress.");
      }
      switchovers.abort("an operator sent FAILOVER ABORT");
    } else {
      switchovers.begin(parseOrder(call));
    }
    call.reply().ok();
  }

  private static Switchovers.Order parseOrder(Call call) {
    Endpoint target = null;
    long timeoutMillis = 0;
    boolean force = false;
    for (var options = new Options(call, 1); options.hasNext(); ) {
      if (timeoutMillis == 0 && options.take("TIMEOUT", 1)) {
        timeoutMillis = options.nextInteger();
        if (timeoutMillis <= 0) {
          throw new CommandException("ERR FAILOVER timeout must be greater than 0");
        }
      } else if (target == null && options.take("TO", 2)) {
        target =
            new Endpoint(
                options.nextText(), Math.clamp(options.nextInteger(), -1, Integer.MAX_VALUE));
      } else if (!force && options.take("FORCE")) {
        force = true;
      } else {
        throw CommandException.syntax();
      }
    }
    return new Switchovers.Order(target, timeoutMillis, force);
  }

  private void join(Call call) {
    if (call.count() % 2 != 0) {
      throw CommandException.syntax();
    }
    long epoch = epoch(call, 3);
    List<Endpoint> others = new ArrayList<>();
    for (int i = 4; i < call.count(); i += 2) {
      others.add(
          Endpoint.tryParse(call.text(i) + ":" + call.text(i + 1))
              .orElseThrow(() -> new CommandException("ERR Invalid host or port")));
    }
    group().join(call.text(2), epoch, others);
    replyOnceSaved(group, call);
  }

  private void enrol(Call call) {
    requireStandalone();
    switchovers.enrolAsTarget(call.text(2), call.text(3));
    replyOnceSaved(group, call);
  }

  private void lead(Call call) {
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    long epoch = call.count() == 3 ? epoch(call, 2) : 0;
    GroupStatus status = group().status();
    requireMember();
    if (epoch > 0 && epoch <= status.epoch()) {
      throw new CommandException("ERR This node's epoch is " + status.epoch() + " already");
    }
    switchovers.abort("this node was told to lead");
    group().leadByOrder(epoch);
    replyOnceSaved(group, call);
  }

  private void adopt(Call call) {
    requireMember();
    group().adopt();
    replyOnceSaved(group, call);
  }

  private void renew(Call call) {
    if (call.count() > 5) {
      throw CommandException.syntax();
    }
    long offer = call.integer(3);
    requireMember();
    if (!call.text(2).equals(runId) || group().status().role() != GroupStatus.Role.LEADING) {
      throw new CommandException("ERR This is not the primary that made the offer");
    }
    List<Endpoint> excluded = List.of();
    if (call.count() == 5) {
      group().renewByReplica(offer, call.text(4));
    } else {
      excluded = group().renewByController(offer);
    }
    call.reply().array(excluded.size());
    excluded.forEach(member -> call.reply().bulk(member.toString()));
    busyScript.runOrPostpone(lease::check);
  }

  private void fence(Call call) {
    long epoch = epoch(call, 2);
    requireMember();
    if (!group().fence(epoch)) {
      throw new CommandException("ERR This node has heard from a primary within the timeout");
    }
    call.reply().ok();
  }

  private void elect(Call call) {
    long epoch = epoch(call, 2);
    requireMember();
    if (epoch == 0 || !group().elect(epoch)) {
      throw new CommandException("ERR This node has no fence at that epoch");
    }
    replyOnceSaved(group, call);
  }

  private void requireMember() {
    if (!group().isMember()) {
      throw new CommandException("ERR This node is in no group; use REPLICAOF NO ONE");
    }
  }

  /** Answers OK when the group file has all changes so far. */
  static void replyOnceSaved(Group group, Call call) {
    if (!call.mayBlock() || group.isSaved()) {
      call.reply().ok();
      return;
    }
    Connection.Deferred deferred = Connection.of(call).defer();
    group.whenSaved(() -> deferred.reply(Replies::ok));
  }

  private static long epoch(Call call, int position) {
    return call.integer(position, 0, MAX_EPOCH, "ERR Invalid epoch");
  }

  private Group group() {
    requireStandalone();
    return group;
  }

  private void requireStandalone() {
    if (settings.isClustered()) {
      throw new CommandException("ERR GROUP not allowed in cluster mode.");
    }
  }
}
