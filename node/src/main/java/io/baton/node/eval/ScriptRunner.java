package io.baton.node.eval;

import static io.baton.node.config.Directives.BUSY_REPLY_THRESHOLD;
import static io.baton.node.config.Directives.LUA_MEMORY_LIMIT;
import static java.util.Objects.requireNonNull;

import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Machine;
import io.baton.lua.vm.Site;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.data.Holds;
import io.baton.node.data.Holds.Hold;
import io.baton.node.script.LuaText;
import io.baton.node.script.Program;
import io.baton.node.script.Tables;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import io.baton.store.bytes.ByteSink;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one script at a time. Most end within their first slice, inside their command. One that does
 * not goes on in further slices during a standstill: clients wait, and after busy-reply-threshold
 * they are told that the node is busy, and may kill the script.
 */
public final class ScriptRunner {
  /** About a millisecond's worth of instructions. */
  public static final int SLICE_FUEL = 100_000;

  /** What a group's members and controller send, to whom a busy primary must not seem dead. */
  private static final Set<String> HEARTBEAT = Set.of("auth", "group|status", "group|renew");

  private final Node node;
  private final Clock clock;

  /** Unlike the node's, this one goes on during a standstill. */
  private final Scheduler scheduler;

  private final Holds holds;
  private final RespBuffer result = new RespBuffer();
  private @Nullable ScriptClient client;
  private @Nullable Suspended suspended;

  /** A script that has outlasted its first slice, for FUNCTION STATS. */
  public record Report(Program program, List<byte[]> command, long millis) {}

  public ScriptRunner(Node node, Scheduler scheduler) {
    this.node = node;
    this.clock = node.environment().clock();
    this.scheduler = scheduler;
    this.holds = new Holds(scheduler, node.environment().clock());
  }

  /** Runs a program with the keys and arguments from a position on, and replies now or later. */
  public void run(Call call, Program program, int firstKey, int keyCount) {
    ScriptGuard guard = new ScriptGuard(node, call, program.traits());
    client().begin(guard, call.database());
    node.dataset().propagation().beginAtomic();
    boolean over = true;
    try {
      program.engine().start(program, call, firstKey, keyCount);
      if (program.engine().machine().run(SLICE_FUEL)) {
        reply(program, call.reply());
      } else {
        suspended = new Suspended(call, program, guard);
        over = false;
      }
    } catch (LuaError error) {
      throw failure(error);
    } finally {
      if (over) {
        finish(program);
      }
    }
  }

  /**
   * During a standstill: the hold that a command must wait for, or null if it may run.
   *
   * @throws CommandException once the script has run for too long
   */
  public @Nullable Hold admit(Connection connection, CommandSpec spec) {
    Suspended script = requireNonNull(suspended);
    if (HEARTBEAT.contains(spec.name())
        && connection.stream() == null
        && connection.transaction() == null) {
      return null;
    }
    // What a replica acknowledges would advance moves and failovers.
    if (!script.busy || connection.stream() != null) {
      return script.waiting;
    }
    if (!spec.has(CommandFlag.ALLOW_BUSY)) {
      throw busy();
    }
    return null;
  }

  /** The refusal of a command during a standstill. */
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
      node.log().info("The shutdown waits for a script");
      suspended.unwanted = true;
    }
  }

  public @Nullable Report report() {
    return suspended == null
        ? null
        : new Report(suspended.program, suspended.arguments, suspended.millis());
  }

  public ScriptClient client() {
    if (client == null) {
      client = new ScriptClient(node);
    }
    return client;
  }

  private void reply(Program program, Replies replies) {
    Machine machine = program.engine().machine();
    if (machine.result() instanceof Table table && table.get(Tables.ERROR) instanceof Str error) {
      throw new CommandException(
          LuaText.decode(ResultWriter.oneLine(error.text())), Tables.isCounted(table));
    }
    result.begin(node.settings().get(LUA_MEMORY_LIMIT)).useResp3(replies.isResp3());
    new ResultWriter(machine.heap(), result, client().usesResp3()).write(machine.result());
    ByteSink bytes = result.end(machine.heap());
    replies.raw(bytes.array(), 0, bytes.size());
  }

  private void finish(Program program) {
    program.engine().finish(program);
    client().end();
    result.clear();
    node.dataset().propagation().endAtomic();
  }

  private static CommandException failure(LuaError error) {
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
      this.overtime = node.connections().runner().overtimeOf(call);
      this.deferred = call.connection().defer();
      node.busyScript().begin();
      node.busyScript().resumeWith(node.connections().blocking()::serveReady);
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
      waiting.release();
      node.busyScript().end();
    }

    private void fail(CommandException error) {
      deferred.reply(replies -> node.connections().runner().fail(replies, command, error));
    }

    private boolean runSlice() {
      if (killed || (unwanted && busy && !guard.hasWritten())) {
        node.log().warn("Killed the script {} after {} ms", program.name(), millis());
        throw new CommandException("ERR Script killed by user with " + program.kind() + " KILL.");
      }
      return program.engine().machine().run(SLICE_FUEL);
    }

    private void noticeIfBusy() {
      long thresholdMillis = node.settings().get(BUSY_REPLY_THRESHOLD);
      if (!busy && thresholdMillis > 0 && millis() >= thresholdMillis) {
        busy = true;
        node.log()
            .warn(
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
