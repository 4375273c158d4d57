package io.baton.node.dispatch;

import static io.baton.node.config.Directives.CLIENT_QUERY_BUFFER_LIMIT;
import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.client.Transaction;
import io.baton.node.data.Holds.Hold;
import io.baton.node.routing.Router;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a client's call through its checks to its handler, and turns refusals into replies. */
public final class Dispatcher {
  private final Node node;
  private final Router router;
  private final CommandRunner runner;
  private final Demand demand = new Demand();

  /** Refuses, by throwing, the commands that a script may not call. */
  public interface Warden {
    void admit(Call call);
  }

  public Dispatcher(Node node, CommandRunner runner) {
    this.runner = runner;
    this.node = node;
    this.router = new Router(node);
  }

  /** Runs a command of a transaction. EXEC was routed on its behalf. */
  public void runQueued(Call call) {
    Command command = requireNonNull(call.command());
    try {
      node.gate().admitAgain(call, command.spec());
      runCounted(call, command);
    } catch (CommandException e) {
      reject(call, e.reply());
    }
  }

  /** Runs a command inside a script. */
  public void runNested(Call call, Warden warden) {
    try {
      warden.admit(call);
      runner.startClock();
      runner.run(call, requireNonNull(call.command()), /* fromScript= */ true);
    } catch (CommandException e) {
      reject(call, e.reply());
    }
  }

  /**
   * Routes a command inside a script, and returns the hold that stops it, if any does.
   *
   * @param hasMemory whether it may pass maxmemory
   */
  public @Nullable Hold routeNested(Call call, boolean hasMemory) {
    demand.of(call, requireNonNull(call.command()).spec());
    demand.needsMemory &= !hasMemory;
    demand.nested = true;
    return router.route(call, demand);
  }

  /** Answers the call, or does nothing at all and returns the hold that it must wait for. */
  @Nullable Hold dispatch(Call call) {
    if (call.command() == null && passesOver(call)) {
      return null;
    }
    Hold hold = answer(call);
    if (hold == null && !call.connection().isBlocked()) {
      call.connection().answered();
    }
    if (hold == null && call.connection().isAsking()) {
      spendAsking(call);
    }
    if (!node.busyScript().isOn()) {
      node.connections().blocking().serveReady();
    }
    return hold;
  }

  /** The same, for a blocked client's command. */
  @Nullable Hold dispatchAgain(Call call) {
    runner.startClock();
    return answer(call);
  }

  private @Nullable Hold answer(Call call) {
    Transaction transaction = call.connection().transaction();
    try {
      node.gate().requireLogin(call);
      Command command = Refusals.requireWellFormed(call, node.commands());
      node.gate().admit(call, command.spec());
      Refusals.requireAllowedNow(call.connection(), command.spec(), runner.monitors());
      if (node.busyScript().isOn()) {
        Hold script = node.scripting().runner().admit(call.connection(), command.spec());
        if (script != null) {
          return script;
        }
      }
      if (transaction != null) {
        return dispatchInTransaction(call, command, transaction);
      }
      Hold hold = router.route(call, demand.of(call, command.spec()));
      if (hold == null) {
        runCounted(call, command);
      }
      return hold;
    } catch (CommandException e) {
      reject(call, spoil(call, transaction, e.reply()));
      return null;
    }
  }

  /**
   * Ends a blocked client's wait if this node no longer serves its command. Returns the hold, if
   * any, until whose end that cannot be known.
   */
  @Nullable Hold refuseIfMisrouted(Call call, Connection.Deferred deferred) {
    try {
      return router.route(call, demand.of(call, requireNonNull(call.command()).spec()));
    } catch (CommandException e) {
      if (Stream.of("OOM", "MISCONF", "NOREPLICAS").noneMatch(e.reply()::startsWith)) {
        deferred.fail(e.reply().startsWith("READONLY") ? Connection.DEMOTED : e.reply());
      }
      return null;
    }
  }

  private @Nullable Hold dispatchInTransaction(
      Call call, Command command, Transaction transaction) {
    CommandSpec spec = command.spec();
    if (spec.has(CommandFlag.NO_MULTI)) {
      throw new CommandException(CommandErrors.notInTransaction(spec));
    }
    boolean executes = isExec(call) && !transaction.isDoomed();
    Hold hold = router.route(call, executes ? transaction.demand() : demand.of(call, spec));
    if (hold != null) {
      return hold;
    }
    if (spec.has(CommandFlag.NO_QUEUE)) {
      runner.run(call, command, /* fromScript= */ false);
    } else {
      transaction.queue(call, spec, node.settings().get(CLIENT_QUERY_BUFFER_LIMIT));
      call.reply().status("QUEUED");
    }
    return null;
  }

  /** A refusal while queueing dooms the transaction, and a refusal of EXEC ends it. */
  private static String spoil(Call call, @Nullable Transaction transaction, String refusal) {
    if (!isExec(call)) {
      if (transaction != null) {
        transaction.doom();
      }
      return refusal;
    }
    call.connection().endTransaction();
    boolean routing =
        Stream.of("MOVED", "REDIRECT", "ASK", "TRYAGAIN", "CROSSSLOT", "CLUSTERDOWN")
            .anyMatch(refusal::startsWith);
    return routing
        ? refusal
        : "EXECABORT Transaction discarded because of: " + refusal.replaceFirst("^ERR ", "");
  }

  /** ASKING lasts for one command, however long that blocks, or for one transaction. */
  private static void spendAsking(Call call) {
    Connection connection = call.connection();
    connection.setAsking(
        call.is(0, "ASKING") || connection.isBlocked() || connection.transaction() != null);
  }

  private static boolean isExec(Call call) {
    return call.is(0, "EXEC");
  }

  private void runCounted(Call call, Command command) {
    long writtenBefore = call.reply().writtenBytes();
    int requestBytes = call.request().end() - call.request().start();
    long nanos = runner.run(call, command, /* fromScript= */ false);
    long replyBytes = call.reply().writtenBytes() - writtenBefore;
    node.slotStats().ran(call.slot(), nanos, requestBytes, replyBytes);
    node.keyStats().ran(call, command.spec(), requestBytes, replyBytes);
  }

  private void reject(Call call, String error) {
    Command command = call.command();
    if (command != null) {
      command.stats().countRejection();
    }
    node.stats().countError(error);
    call.reply().error(error);
  }

  /** Blank requests get no answer, nor does HTTP, which a web page can make a browser send. */
  private boolean passesOver(Call call) {
    if (call.count() > 0 && (call.is(0, "POST") || call.is(0, "Host:"))) {
      node.log().warn("Closed the connection from {}: it spoke HTTP", call.connection().remote());
      call.connection().close();
      return true;
    }
    return call.count() == 0;
  }
}
