package io.baton.node.dispatch;

import static io.baton.node.config.Directives.LATENCY_TRACKING;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.config.Settings;
import io.baton.node.diagnostics.SlowLog;
import io.baton.node.keystats.KeyStats;
import io.baton.node.stats.SlotStats;
import io.baton.node.stats.Stats;
import io.baton.protocol.command.CommandFlag;
import java.util.function.LongConsumer;

/** Counts commands, their time, traffic and errors, and keeps the slow log. */
public final class Accounting {
  private final Settings settings;
  private final Stats stats;
  private final SlotStats slotStats;
  private final KeyStats keyStats;
  private final SlowLog slowLog;

  public Accounting(Settings settings, Stats stats, SlotStats slotStats, KeyStats keyStats) {
    this.settings = settings;
    this.stats = stats;
    this.slotStats = slotStats;
    this.keyStats = keyStats;
    this.slowLog = new SlowLog(settings);
  }

  public SlowLog slowLog() {
    return slowLog;
  }

  /** Counts the error with which a command has ended, and replies with it. */
  public void fail(Replies replies, Command command, CommandException error) {
    command.stats().countFailure();
    if (!error.isCounted()) {
      stats.countError(error.reply());
    }
    replies.error(error.sent());
  }

  /** Counts a call that did not get to run, and replies with the error. */
  void reject(Call call, String error) {
    Command command = call.command();
    if (command != null) {
      command.stats().countRejection();
    }
    stats.countError(error);
    call.reply().error(error);
  }

  void countCall(Command command) {
    command.stats().countCall();
    stats.count(Stats.Counter.TOTAL_COMMANDS_PROCESSED);
    if (command.spec().usesData()) {
      stats.countDataCommand();
    }
  }

  /** Takes the time of a call that has run in one piece. */
  void ran(Call call, Command command, long nanos) {
    command.stats().addTime(nanos);
    if (countRun(command, nanos)) {
      slowLog.prepare(call).accept(nanos);
    }
  }

  /** Charges a client's own call to its slot and its keys. */
  void charge(Call call, Command command, long nanos, int requestBytes, long replyBytes) {
    slotStats.ran(call.slot(), nanos, requestBytes, replyBytes);
    keyStats.ran(call, command.spec(), requestBytes, replyBytes);
  }

  /** Adds a whole run to the latencies. Returns whether it belongs in the slow log. */
  private boolean countRun(Command command, long nanos) {
    if (settings.get(LATENCY_TRACKING)) {
      command.stats().addLatency(nanos);
    }
    return slowLog.isSlow(nanos) && !command.spec().has(CommandFlag.SKIP_COMMANDLOG);
  }

  /** A command that runs in several parts, which count as one run. */
  final class Unfinished {
    private final Command command;
    private final LongConsumer slowLogEntry;
    private final int slot;
    private long nanos;

    Unfinished(Call call) {
      this.command = requireNonNull(call.command());
      this.slowLogEntry = slowLog.prepare(call);
      // EXEC's time belongs to the slots of its commands.
      this.slot = command.spec().has(CommandFlag.NO_QUEUE) ? -1 : call.slot();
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

    /** Ends with a part that ran outside the dispatcher, and so was not charged to its slot. */
    void finishWith(long partNanos) {
      add(partNanos);
      finish();
      slotStats.ran(slot, partNanos, 0, 0);
    }
  }
}
