package io.baton.node.dispatch;

import static io.baton.node.config.Directives.LATENCY_TRACKING;
import static java.util.Objects.requireNonNull;

import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.diagnostics.Monitors;
import io.baton.node.diagnostics.SlowLog;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.tracking.Tracker;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Clock;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the handler of a command that has passed its checks, and tells those who keep account. One
 * reading of the clock ends a command and begins the next in its pipeline.
 */
public final class CommandRunner {
  private final Node node;
  private final Clock clock;
  private final SlowLog slowLog;
  private final Monitors monitors = new Monitors();
  private final Queue<Runnable> afterCommand = new ArrayDeque<>();
  private final Map<Connection, Unfinished> blocked = new HashMap<>();

  /** Set by the handler that is running, if its command is not over when it returns. */
  private @Nullable Unfinished leftUnfinished;

  private @Nullable Connection running;
  private long markNanos;
  private boolean actionsScheduled;

  public CommandRunner(Node node) {
    this.node = node;
    this.clock = node.environment().clock();
    this.slowLog = new SlowLog(node.settings());
  }

  public SlowLog slowLog() {
    return slowLog;
  }

  public Monitors monitors() {
    return monitors;
  }

  /** The client whose command is running, if any. */
  public @Nullable Connection running() {
    return running;
  }

  /** Runs an action when the running command, transaction or script is over, or else soon. */
  public void afterCommand(Runnable action) {
    afterCommand.add(action);
    if (!actionsScheduled) {
      actionsScheduled = true;
      node.environment()
          .scheduler()
          .endOfTurn(
              () -> {
                actionsScheduled = false;
                runActions();
              });
    }
  }

  /**
   * For a handler whose command goes on working after it returns. The command counts as one run,
   * once the result is given the nanoseconds that it has added.
   */
  public LongConsumer overtimeOf(Call call) {
    Unfinished run = new Unfinished(call);
    leftUnfinished = run;
    // EXEC's time belongs to the slots of its commands.
    int slot = run.command.spec().has(CommandFlag.NO_QUEUE) ? -1 : call.slot();
    return nanos -> {
      run.add(nanos);
      run.finish();
      node.slotStats().ran(slot, nanos, 0, 0);
      startClock();
    };
  }

  /** For a handler that blocks its client. All its attempts count as one run. */
  void blocked(Call call) {
    leftUnfinished = new Unfinished(call);
    blocked.put(call.connection(), leftUnfinished);
  }

  void unblocked(Connection client) {
    requireNonNull(blocked.remove(client)).finish();
  }

  /** Says that the time since the last command is not the next one's. */
  void startClock() {
    markNanos = clock.nanos();
  }

  /** Returns the nanoseconds that it took. */
  long run(Call call, Command command, boolean fromScript) {
    Connection client = call.connection();
    CommandSpec spec = command.spec();
    // A blocked client's command runs again and again, but is one call.
    boolean first = fromScript || !client.isBlocked();
    boolean toShow = first && !monitors.isEmpty() && !spec.has(CommandFlag.ADMIN);
    if (toShow && spec.categories().contains(AclCategory.SCRIPTING)) {
      // A script is shown before the commands that it runs.
      monitors.show(call, fromScript);
      toShow = false;
    }
    if (node.appendOnlyFile().guardsReplies() && spec.usesData()) {
      node.appendOnlyFile().guard(client.output(), spec.has(CommandFlag.WRITE));
    }
    long startNanos = markNanos;
    runHandler(call, command, client);
    markNanos = clock.nanos();
    long nanos = markNanos - startNanos;

    Unfinished unfinished = first ? leftUnfinished : blocked.get(client);
    leftUnfinished = null;
    if (unfinished != null) {
      unfinished.add(nanos);
    } else {
      command.stats().addTime(nanos);
      if (countRun(command, nanos)) {
        slowLog.prepare(call).accept(nanos);
      }
    }
    if (first) {
      command.stats().countCall();
      node.stats().count(Counter.TOTAL_COMMANDS_PROCESSED);
      client.countCommand();
    }
    if (toShow) {
      monitors.show(call, fromScript);
    }
    Tracker tracker = client.tracker();
    if (tracker != null) {
      node.connections().tracking().ran(tracker, call, spec);
    }
    runActions();
    return nanos;
  }

  /** Adds a whole run to the latencies. Returns whether it belongs in the slow log. */
  private boolean countRun(Command command, long nanos) {
    if (node.settings().get(LATENCY_TRACKING)) {
      command.stats().addLatency(nanos);
    }
    return slowLog.isSlow(nanos) && !command.spec().has(CommandFlag.SKIP_COMMANDLOG);
  }

  private void runHandler(Call call, Command command, Connection client) {
    long effectsBefore = call.session().propagation().count();
    Connection outer = running;
    running = client;
    client.starting(command);
    client.output().withholdPushes();
    node.dataset().usage().setIgnoring(client.labels().leavesKeysUntouched && !call.is(0, "TOUCH"));
    try {
      command.handler().run(call);
    } catch (CommandException e) {
      fail(call.reply(), command, e);
    } catch (StoreFullException e) {
      fail(call.reply(), command, new CommandException("OOM " + e.getMessage()));
    } finally {
      node.dataset().usage().setIgnoring(false);
      client.output().releasePushes();
      running = outer;
      // Again, since a transaction or script has run others meanwhile.
      client.starting(command);
    }
    if (call.session().propagation().count() != effectsBefore) {
      client.wroteUpTo(node.replication().offset());
    }
  }

  /** Counts the error with which a command has ended, and replies with it. */
  public void fail(Replies replies, Command command, CommandException error) {
    command.stats().countFailure();
    if (!error.isCounted()) {
      node.stats().countError(error.reply());
    }
    replies.error(error.reply());
  }

  private void runActions() {
    while (!afterCommand.isEmpty()
        && running == null
        && !node.dataset().propagation().isInAtomic()) {
      afterCommand.remove().run();
    }
  }

  /** A command that runs in several parts. */
  private final class Unfinished {
    private final Command command;
    private final LongConsumer slowLogEntry;
    private long nanos;

    Unfinished(Call call) {
      this.command = requireNonNull(call.command());
      this.slowLogEntry = slowLog.prepare(call);
    }

    void add(long partNanos) {
      nanos += partNanos;
      command.stats().addTime(partNanos);
    }

    void finish() {
      if (countRun(command, nanos)) {
        slowLogEntry.accept(nanos);
      }
    }
  }
}
