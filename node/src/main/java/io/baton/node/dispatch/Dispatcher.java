package io.baton.node.dispatch;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.call.Wait;
import io.baton.node.client.Connection;
import io.baton.node.client.Dispatch;
import io.baton.node.client.Transaction;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.MemoryBudget;
import io.baton.node.forward.Forwarding;
import io.baton.node.host.Environment;
import io.baton.node.routing.Route;
import io.baton.node.routing.Router;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Request;
import io.baton.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/** Takes a client's call through its checks to its handler, and turns refusals into replies. */
public final class Dispatcher implements Dispatch {
  private final Settings settings;
  private final Environment environment;
  private final CommandTable<Command> commands;
  private final AclCheck aclCheck;
  private final Router router;
  private final CommandRunner runner;
  private final MemoryBudget memory;
  private final Batch batch;
  private final Blocking blocking;
  private final Forwarding forwarding;
  private final Demand demand = new Demand();

  /** The command that has just run in this batch, if it is {@linkplain Command#isPlain plain}. */
  private @Nullable Command cleared;

  /** Set while a script is suspended. */
  private @Nullable BusyCheck busyCheck;

  /** Refuses, by throwing, the commands that a script may not call. */
  public interface ScriptCheck {
    void admit(Call call);
  }

  /** Decides what becomes of other clients' commands while a script is suspended. */
  public interface BusyCheck {
    Route route(Connection connection, CommandSpec spec);
  }

  public Dispatcher(
      Settings settings,
      Environment environment,
      Dataset dataset,
      CommandTable<Command> commands,
      AclCheck aclCheck,
      Router router,
      CommandRunner runner,
      Forwarding forwarding) {
    this.forwarding = forwarding;
    forwarding.dispatchWith(this::dispatchAgain);
    this.settings = settings;
    this.environment = environment;
    this.commands = commands;
    this.aclCheck = aclCheck;
    this.router = router;
    this.runner = runner;
    this.memory = dataset.memory();
    this.batch = new Batch(commands, dataset);
    this.blocking = new Blocking(environment, dataset, commands, this, runner, forwarding);
  }

  public CommandTable<Command> commands() {
    return commands;
  }

  public AclCheck aclCheck() {
    return aclCheck;
  }

  public Router router() {
    return router;
  }

  public CommandRunner runner() {
    return runner;
  }

  public Blocking blocking() {
    return blocking;
  }

  public void setBusyCheck(@Nullable BusyCheck check) {
    busyCheck = check;
  }

  @Override
  public Batch batch() {
    return batch;
  }

  @Override
  public void beginBatch() {
    cleared = null;
    runner.startClock();
  }

  @Override
  public void block(Call call, Wait wait, byte[] request) {
    blocking.block(call, wait, request);
  }

  @Override
  public boolean admits(Request head, int bytes) {
    Command command = head.count() == 0 ? null : commands.find(head);
    boolean addsData = command != null && command.spec().has(CommandFlag.DENYOOM);
    return addsData ? router.makesRoomFor(bytes) : memory.fitsOffHeap(bytes);
  }

  /** Runs a command of a transaction. EXEC was routed on its behalf. */
  public void runQueued(Call call) {
    Command command = requireNonNull(call.command());
    try {
      requireRoom(call);
      aclCheck.admitAgain(call, command.spec());
      runner.runCharged(call, command);
    } catch (CommandException e) {
      reject(call, e.reply());
    }
  }

  /** Runs a command inside a script. */
  public void runNested(Call call, ScriptCheck check) {
    try {
      check.admit(call);
      runner.startClock();
      runner.run(call, requireNonNull(call.command()), /* fromScript= */ true);
    } catch (CommandException e) {
      reject(call, e.reply());
    }
  }

  @Override
  public @Nullable Hold dispatch(Call call) {
    if (call.command() == null && passesOver(call)) {
      return null;
    }
    Hold hold =
        Connection.of(call).forwarded() == null
            ? null
            : forwarding.holdFor(call, () -> destinationOf(call));
    if (hold != null) {
      return hold;
    }
    hold = answer(call);
    if (hold == null && !Connection.of(call).isBlocked()) {
      Connection.of(call).answered();
    }
    if (hold == null && Connection.of(call).isAsking()) {
      spendAsking(call);
    }
    if (busyCheck == null) {
      blocking.serveReady();
    }
    return hold;
  }

  /** The same, for a blocked client's command. */
  @Nullable Hold dispatchAgain(Call call) {
    beginBatch();
    Hold hold = answer(call);
    cleared = null;
    return hold;
  }

  /** Routes a blocked client's command, and ends its wait if that is refused here. */
  Route refuseIfMisrouted(Call call, Connection.Deferred deferred) {
    cleared = null;
    Route route = router.route(call, demand.of(call, requireNonNull(call.command()).spec()));
    if (route instanceof Route.Rejection rejection) {
      switch (rejection.code()) {
        case OOM, MISCONF, NOREPLICAS -> {}
        case READONLY -> deferred.fail(Connection.DEMOTED);
        case REDIRECT -> deferred.fail(rejection.error() + waitedFrom(call));
        default -> deferred.fail(rejection.error());
      }
    }
    return route;
  }

  /** A "$" must not be taken anew elsewhere, or what was added meanwhile would be missed. */
  private static String waitedFrom(Call call) {
    return Connection.of(call).has(Capability.RESUME) && call.is(0, "XREAD")
        ? " " + String.join(" ", call.texts(call.count() - call.keyCount()))
        : "";
  }

  /** The node that a call would be passed on to, unless it gets an answer here. */
  private @Nullable Endpoint destinationOf(Call call) {
    Command command = call.command();
    if (command == null
        || isExec(call)
        || !command.spec().accepts(call.count())
        || call.isTooLarge()
        || busyCheck != null
        || aclCheck.check(call, command.spec()) != null) {
      return null;
    }
    return router.route(call, demand.of(call, command.spec()))
            instanceof Route.Forward(Endpoint primary)
        ? primary
        : null;
  }

  private @Nullable Hold answer(Call call) {
    Transaction transaction = Connection.of(call).transaction();
    boolean repeats = repeatsCleared(call);
    cleared = null;
    try {
      Command command = repeats ? requireNonNull(call.command()) : admit(call);
      Route route =
          repeats ? routeRepeated(call, command) : route(call, command.spec(), transaction);
      if (route == Route.Run.HERE) {
        runOrQueue(call, command, transaction);
        cleared = transaction == null && command.isPlain() && demand.hasKeys() ? command : null;
      } else if (route instanceof Route.Forward(Endpoint primary)) {
        if (forwarding.takes(call)) {
          return forwarding.forward(call, primary);
        }
        runOrQueue(call, command, transaction);
      } else if (route instanceof Route.Rejection rejection) {
        if (rejection.code() == ErrorCode.ASK || rejection.code() == ErrorCode.TRYAGAIN) {
          Connection.of(call).output().awaitReplicas();
        }
        refuse(call, transaction, rejection.error(), passesThroughExec(rejection));
      }
      return route instanceof Route.Wait(Hold hold) ? hold : null;
    } catch (CommandException e) {
      refuse(call, transaction, e.reply(), /* asItIs= */ false);
      return null;
    }
  }

  private boolean repeatsCleared(Call call) {
    return cleared != null
        && cleared.equals(call.command())
        && cleared.spec().accepts(call.count())
        && call.slot() >= 0
        && !call.isTooLarge();
  }

  /** The client's login and modes are as they were, but its rights may depend on the keys. */
  private Route routeRepeated(Call call, Command command) {
    aclCheck.admit(call, command.spec());
    return router.routeRepeated(call, demand.withKeysOf(call));
  }

  private Command admit(Call call) {
    requireRoom(call);
    aclCheck.requireLogin(call);
    Command command = Refusals.requireWellFormed(call, commands);
    aclCheck.admit(call, command.spec());
    Refusals.requireAllowedNow(Connection.of(call), command.spec());
    return command;
  }

  private static void requireRoom(Call call) {
    if (call.isTooLarge()) {
      throw new CommandException(ErrorCode.OOM.message(Call.TOO_LARGE));
    }
  }

  private Route route(Call call, CommandSpec spec, @Nullable Transaction transaction) {
    Route busy = busyCheck == null ? Route.Run.HERE : busyCheck.route(Connection.of(call), spec);
    if (busy != Route.Run.HERE) {
      return busy;
    }
    if (transaction != null && spec.has(CommandFlag.NO_MULTI)) {
      throw new CommandException(CommandErrors.notInTransaction(spec));
    }
    return router.route(
        call,
        transaction != null && isExec(call) && !transaction.isDoomed()
            ? transaction.demand()
            : demand.of(call, spec));
  }

  private void runOrQueue(Call call, Command command, @Nullable Transaction transaction) {
    if (transaction == null) {
      runner.runCharged(call, command);
    } else if (command.spec().has(CommandFlag.NO_QUEUE)) {
      runner.run(call, command, /* fromScript= */ false);
    } else {
      transaction.queue(call, command.spec(), settings.maxQueryBytes(), memory);
      call.reply().status("QUEUED");
    }
  }

  /** A refusal while queueing dooms the transaction, and a refusal of EXEC ends it. */
  private void refuse(Call call, @Nullable Transaction transaction, String error, boolean asItIs) {
    boolean exec = isExec(call);
    if (exec) {
      Connection.of(call).endTransaction();
    } else if (transaction != null) {
      transaction.doom();
    }
    reject(
        call,
        exec && !asItIs
            ? ErrorCode.EXECABORT.message(
                "Transaction discarded because of: " + error.replaceFirst("^ERR ", ""))
            : error);
  }

  /** Cluster clients act on these errors, and would not find them inside EXECABORT. */
  private static boolean passesThroughExec(Route.Rejection rejection) {
    return switch (rejection.code()) {
      case MOVED, REDIRECT, ASK, TRYAGAIN, CROSSSLOT, CLUSTERDOWN -> true;
      default -> false;
    };
  }

  /** ASKING lasts for one command, however long that blocks, or for one transaction. */
  private static void spendAsking(Call call) {
    Connection connection = Connection.of(call);
    connection.setAsking(
        call.is(0, "ASKING") || connection.isBlocked() || connection.transaction() != null);
  }

  private static boolean isExec(Call call) {
    return call.command() != null && call.is(0, "EXEC");
  }

  private void reject(Call call, String error) {
    runner.reject(call, error);
  }

  /** Blank requests get no answer, nor does HTTP, which a web page can make a browser send. */
  private boolean passesOver(Call call) {
    if (call.count() > 0 && (call.is(0, "POST") || call.is(0, "Host:"))) {
      environment
          .log()
          .warn("Closed the connection from {}: it spoke HTTP", Connection.of(call).remote());
      Connection.of(call).close();
      return true;
    }
    return call.count() == 0;
  }
}
