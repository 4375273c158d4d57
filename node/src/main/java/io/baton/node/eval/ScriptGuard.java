package io.baton.node.eval;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.data.Propagation;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.routing.Route;
import io.baton.node.routing.Router;
import io.baton.node.script.ScriptFlag;
import io.baton.node.script.Traits;
import io.baton.protocol.ScriptErrors;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.peer.Capability;

/** Decides which commands one run of a script may call. */
final class ScriptGuard implements Dispatcher.ScriptCheck {
  private final boolean clustered;
  private final CommandTable<Command> commands;
  private final AclCheck aclCheck;
  private final Router router;
  private final Connection connection;
  private final Demand demand = new Demand();
  private final Traits traits;
  private final boolean readOnly;
  private final boolean marksErrors;

  /** The slot for which the script as a whole was routed, if it has keys. */
  private final int declaredSlot;

  private int usedSlot;
  private boolean wrote;
  private boolean hadEffect;
  private boolean turnedAway;

  /** Refuses a script that may not run at all. */
  ScriptGuard(
      boolean clustered,
      CommandTable<Command> commands,
      AclCheck aclCheck,
      Router router,
      Call call,
      Traits traits) {
    this.clustered = clustered;
    this.commands = commands;
    this.aclCheck = aclCheck;
    this.router = router;
    boolean readOnlyCommand = requireNonNull(call.command()).spec().has(CommandFlag.READONLY);
    if (clustered && !call.database().isWhole() && traits.has(ScriptFlag.NO_CLUSTER)) {
      throw new CommandException("ERR Can not run script on cluster, 'no-cluster' flag is set.");
    }
    if (readOnlyCommand && traits.declared() && !traits.has(ScriptFlag.NO_WRITES)) {
      throw new CommandException(
          "ERR Can not execute a script with write flag using *_ro command.");
    }
    if (router.isStale() && !traits.has(ScriptFlag.ALLOW_STALE)) {
      throw new CommandException(Router.STALE.error());
    }
    this.connection = Connection.of(call);
    this.marksErrors = connection.has(Capability.SCRIPT_ERRORS) && call.mayBlock();
    this.traits = traits;
    this.readOnly = readOnlyCommand || traits.has(ScriptFlag.NO_WRITES);
    this.declaredSlot = call.slot();
    this.usedSlot = call.slot();
  }

  Connection connection() {
    return connection;
  }

  boolean hasWritten() {
    return wrote;
  }

  /**
   * The error as its client gets it. A script that was turned away before any effect may run again.
   */
  CommandException asOwn(CommandException error) {
    return marksErrors && (hadEffect || !turnedAway)
        ? error.sentAs(ScriptErrors.marked(error.reply()))
        : error;
  }

  @Override
  public void admit(Call call) {
    CommandSpec spec = requireWellFormed(call);
    boolean writes = spec.has(CommandFlag.WRITE);
    if (spec.has(CommandFlag.NOSCRIPT)) {
      throw new CommandException("ERR This Baton command is not allowed from script");
    }
    if (!spec.has(CommandFlag.STALE) && router.isStale()) {
      throw new CommandException("ERR Can not execute the command on a stale replica");
    }
    aclCheck.admitFromScript(call, spec);
    if (readOnly
        && (writes || spec.has(CommandFlag.MAY_WRITE) || spec.has(CommandFlag.MAY_REPLICATE))) {
      throw new CommandException("ERR Write commands are not allowed from read-only scripts.");
    }
    boolean hasKeys = call.slot() != Propagation.ALL_SLOTS;
    boolean strays = hasKeys ? call.slot() != declaredSlot || call.crossesSlots() : writes;
    // Once a script has written, a refusal would leave it half done.
    if ((writes && !wrote)
        || (strays && clustered)
        || (hasKeys && router.mayBeMigrating(call.slot()))) {
      route(call, wrote || traits.declared());
    }
    if (hasKeys && !traits.has(ScriptFlag.ALLOW_CROSS_SLOT_KEYS)) {
      requireOneSlot(call.slot());
    }
    wrote |= writes;
    hadEffect |= writes || spec.has(CommandFlag.MAY_REPLICATE);
  }

  private CommandSpec requireWellFormed(Call call) {
    Command command = call.command();
    if (command == null) {
      throw new CommandException(
          commands.knowsFirstWord(call.request())
              ? CommandErrors.unknown(call.request(), commands)
              : "ERR Unknown command called from script");
    }
    if (!command.spec().accepts(call.count())) {
      throw new CommandException("ERR Wrong number of args calling command from script");
    }
    return command.spec();
  }

  /** A script can neither wait nor be redirected halfway. */
  private void route(Call call, boolean hasMemory) {
    Route route =
        router.route(
            call, demand.of(call, requireNonNull(call.command()).spec()).inScript(hasMemory));
    turnedAway |= route != Route.Run.HERE;
    switch (route) {
      case Route.Forward _ -> throw new IllegalStateException("only whole scripts are forwarded");
      case Route.Run _ -> {}
      case Route.Wait _ ->
          throw new CommandException("TRYAGAIN A script used a slot that is being held");
      case Route.Rejection rejection ->
          throw new CommandException(
              Router.isElsewhere(route)
                  ? "ERR Attempted to access a non local key in a cluster node"
                  : rejection.error());
    }
  }

  private void requireOneSlot(int slot) {
    if (usedSlot != Propagation.ALL_SLOTS && usedSlot != slot) {
      throw new CommandException(
          "ERR Script attempted to access keys that do not hash to the same slot");
    }
    usedSlot = slot;
  }
}
