package io.baton.node.eval;

import static io.baton.node.config.Directives.BUSY_REPLY_THRESHOLD;
import static java.util.Objects.requireNonNull;

import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Site;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.host.BusyScript;
import io.baton.node.host.Environment;
import io.baton.node.routing.Route;
import io.baton.node.script.Engine;
import io.baton.node.script.LuaText;
import io.baton.node.script.Program;
import io.baton.node.script.ScriptMemory;
import io.baton.node.script.Tables;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Runs one script at a time. Most end within their first slice, inside their command. One that does
 * not goes on in further slices during a busy script: clients wait, and after busy-reply-threshold
 * they are told that the node is busy, and may kill the script.
 */
public final class ScriptRunner {

  private final Settings settings;
  private final Dataset dataset;
  private final ScriptMemory memory;
  private final BusyScript busyScript;
  private final Dispatcher dispatcher;
  private final Clock clock;

  /** Unlike the node's, this one goes on during a busy script. */
  private final Scheduler scheduler;

  private final Holds holds;
  private final RespBuffer result;
  private final ScriptClient client;
  private final Logger log;
  private @Nullable Suspended suspended;

  /** A script that has outlasted its first slice, for FUNCTION STATS. */
  public record Report(Program program, List<byte[]> command, long millis) {}

  /**
   * @param world one whose events go on while a script is suspended
   */
  public ScriptRunner(
      Settings settings,
      Environment world,
      Dataset dataset,
      BusyScript busyScript,
      Dispatcher dispatcher) {
    this.settings = settings;
    this.dataset = dataset;
    this.memory = new ScriptMemory(settings, world.host().memory(), dataset.memory());
    this.busyScript = busyScript;
    this.dispatcher = dispatcher;
    this.clock = world.clock();
    this.scheduler = world.scheduler();
    this.log = world.log();
    this.holds = new Holds(scheduler, clock, _ -> {});
    this.result = new RespBuffer(memory, dataset);
    this.client =
        new ScriptClient(memory, dataset, dispatcher.commands(), dispatcher.aclCheck(), dispatcher);
  }

  /** Runs a program with the keys and arguments from a position on, and replies now or later. */
  public void run(Call call, Program program, int firstKey, int keyCount) {
    ScriptGuard guard =
        new ScriptGuard(
            dataset.hasSlots(),
            dispatcher.commands(),
            dispatcher.aclCheck(),
            dispatcher.router(),
            call,
            program.traits());
    client.begin(guard, call.database());
    dataset.propagation().beginAtomic();
    boolean over = true;
    try {
      program.engine().start(program, call, firstKey, keyCount, client);
      if (program.engine().machine().run(Engine.SLICE_FUEL)) {
        reply(program, call.reply());
      } else {
        suspended = new Suspended(call, program, guard);
        over = false;
      }
    } catch (LuaError error) {
      throw guard.asOwn(failure(error));
    } catch (CommandException error) {
      throw guard.asOwn(error);
    } finally {
      if (over) {
        finish(program);
      }
    }
  }

  /** Other clients wait for a suspended script until it has run for too long. */
  private Route routeWhileSuspended(Connection connection, CommandSpec spec) {
    Suspended script = requireNonNull(suspended);
    if (spec.has(CommandFlag.HEARTBEAT)
        && connection.stream() == null
        && connection.transaction() == null) {
      return Route.Run.HERE;
    }
    // What a replica acknowledges would advance moves and failovers.
    if (!script.busy || connection.stream() != null) {
      return new Route.Wait(script.waiting);
    }
    if (!spec.has(CommandFlag.ALLOW_BUSY)) {
      throw busy();
    }
    return Route.Run.HERE;
  }

  /** The refusal of a command during a busy script. */
  public CommandException busy() {
    return new CommandException(
        "BUSY Baton is busy running a script. You can only call "
            + requireNonNull(suspended).program.kind()
            + " KILL or SHUTDOWN NOSAVE.");
  }

  /** Ends the running script before its next slice, unless it has written. */
  public void kill(Program.Kind kind) {
    if (suspended == null) {
      throw new CommandException("NOTBUSY No scripts in execution right now.");
    }
    if (suspended.guard.hasWritten()) {
      throw new CommandException(
          "UNKILLABLE Sorry the script already executed write commands against the dataset. You can"
              + " either wait the script termination or kill the server in a hard way using the"
              + " SHUTDOWN NOSAVE command.");
    }
    if (suspended.program.kind() != kind) {
      throw busy();
    }
    suspended.killed = true;
  }

  /** Ends the running script, if there is one, once it is busy, unless it has written by then. */
  public void makeWayForShutdown() {
    if (suspended != null) {
      log.info("The shutdown waits for a script");
      suspended.unwanted = true;
    }
  }

  public @Nullable Report report() {
    return suspended == null
        ? null
        : new Report(suspended.program, suspended.arguments, suspended.millis());
  }

  private void reply(Program program, Replies replies) {
    Machine machine = program.engine().machine();
    if (machine.result() instanceof Table table && table.get(Tables.ERROR) instanceof Str error) {
      throw new CommandException(
          LuaText.decode(ResultWriter.oneLine(error.text())), Tables.isCounted(table));
    }
    result.writer().useResp3(replies.isResp3());
    new ResultWriter(machine.heap(), result, client.usesResp3()).write(machine.result());
    result.end().writeTo((bytes, length) -> replies.raw(bytes, 0, length));
  }

  private void finish(Program program) {
    program.engine().finish(program);
    client.end();
    result.clear();
    dataset.propagation().endAtomic();
  }

  private CommandException failure(LuaError error) {
    if (error.isFatal()) {
      // By then the script has been dropped.
      scheduler.schedule(0, memory::collectGarbage);
    }
    Site site = error.site();
    String place = site == null ? "" : " script: on " + site.chunk() + ":" + site.line() + ".";
    return new CommandException(Tables.describe(error) + place, Tables.isCounted(error.value()));
  }

  private final class Suspended {
    private final Program program;
    private final ScriptGuard guard;
    private final Command command;
    private final List<byte[]> arguments;
    private final Connection.Deferred deferred;
    private final LongConsumer overtime;
    private final long startNanos = clock.nanos();
    private Hold waiting = holds.place(SlotSet.ALL);
    private boolean busy;
    private boolean killed;
    private boolean unwanted;

    Suspended(Call call, Program program, ScriptGuard guard) {
      this.program = program;
      this.guard = guard;
      this.command = requireNonNull(call.command());
      this.arguments = call.arguments();
      this.overtime = dispatcher.runner().overtimeOf(call);
      this.deferred = Connection.of(call).defer();
      dispatcher.setBusyCheck(ScriptRunner.this::routeWhileSuspended);
      busyScript.begin();
      busyScript.resumeWith(dispatcher.blocking()::serveReady);
      scheduler.schedule(0, this::step);
    }

    long millis() {
      return (clock.nanos() - startNanos) / 1_000_000;
    }

    private void step() {
      try {
        if (!runSlice()) {
          noticeIfBusy();
          scheduler.schedule(0, this::step);
          return;
        }
        reply(program, guard.connection().session().replies());
        deferred.reply(_ -> {});
      } catch (LuaError error) {
        fail(failure(error));
      } catch (CommandException e) {
        fail(e);
      }
      finish(program);
      overtime.accept(clock.nanos() - startNanos);
      suspended = null;
      dispatcher.setBusyCheck(null);
      waiting.release();
      busyScript.end();
    }

    private void fail(CommandException error) {
      deferred.reply(
          replies -> dispatcher.runner().accounting().fail(replies, command, guard.asOwn(error)));
    }

    private boolean runSlice() {
      if (killed || (unwanted && busy && !guard.hasWritten())) {
        log.warn("Killed the script {} after {} ms", program.name(), millis());
        throw new CommandException("ERR Script killed by user with " + program.kind() + " KILL.");
      }
      return program.engine().machine().run(Engine.SLICE_FUEL);
    }

    private void noticeIfBusy() {
      long thresholdMillis = settings.get(BUSY_REPLY_THRESHOLD);
      if (!busy && thresholdMillis > 0 && millis() >= thresholdMillis) {
        busy = true;
        log.warn(
            "The script {} has run for {} ms. {} KILL may end it.",
            program.name(),
            millis(),
            program.kind());
        waiting.release();
        waiting = holds.place(SlotSet.ALL);
      }
    }
  }
}
