package io.baton.node.dispatch;

import static io.baton.node.config.Directives.LATENCY_TRACKING;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.diagnostics.CommandLog;
import io.baton.node.diagnostics.LoggedCall;
import io.baton.node.keystats.KeyStats;
import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.LatencyMonitor;
import io.baton.node.stats.SlotStats;
import io.baton.node.stats.Stats;
import io.baton.protocol.command.CommandFlag;
import java.util.List;

/** Counts commands, their time, traffic and errors, and keeps the command logs. */
public final class Accounting {
  private final Settings settings;
  private final Stats stats;
  private final SlotStats slotStats;
  private final KeyStats keyStats;
  private final LatencyMonitor latency;
  private final CommandLog slowLog;
  private final CommandLog largeRequests;
  private final CommandLog largeReplies;

  public Accounting(
      Settings settings,
      Stats stats,
      SlotStats slotStats,
      KeyStats keyStats,
      LatencyMonitor latency) {
    this.settings = settings;
    this.stats = stats;
    this.slotStats = slotStats;
    this.keyStats = keyStats;
    this.latency = latency;
    this.slowLog = new CommandLog(settings, CommandLog.Kind.SLOW);
    this.largeRequests = new CommandLog(settings, CommandLog.Kind.LARGE_REQUEST);
    this.largeReplies = new CommandLog(settings, CommandLog.Kind.LARGE_REPLY);
  }

  public List<CommandLog> logs() {
    return List.of(slowLog, largeRequests, largeReplies);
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

  void began(Command command) {
    if (command.spec().usesData()) {
      stats.countDataCommand();
    }
  }

  /** Takes the time of a call that has run in one piece. */
  void ran(Call call, Command command, long nanos) {
    if (countRun(Connection.of(call), command, nanos)) {
      slowLog.add(LoggedCall.of(call, settings), nanos / 1000);
    }
  }

  /** Charges a client's own call to its slot and its keys. */
  void charge(Call call, Command command, long nanos, int requestBytes, long replyBytes) {
    slotStats.ran(call.slot(), nanos, requestBytes, replyBytes);
    keyStats.ran(call, command.spec(), requestBytes, replyBytes);
    stats.addCommandTime(nanos);
  }

  /**
   * Logs a client's own call if it is large. One that is tried again has had its request logged.
   */
  void measure(Call call, Command command, boolean first, int requestBytes, long replyBytes) {
    if (first && largeRequests.wants(requestBytes) && isLogged(command)) {
      largeRequests.add(LoggedCall.of(call, settings), requestBytes);
    }
    if (largeReplies.wants(replyBytes) && replyBytes > 0 && isLogged(command)) {
      largeReplies.add(LoggedCall.of(call, settings), replyBytes);
    }
  }

  /** Counts a whole run. Returns whether it belongs in the slow log. */
  private boolean countRun(Connection client, Command command, long nanos) {
    client.countCommand();
    command.stats().countCall();
    command.stats().addTime(nanos);
    stats.count(Stats.Counter.TOTAL_COMMANDS_PROCESSED);
    if (settings.get(LATENCY_TRACKING)) {
      command.stats().addLatency(nanos);
    }
    if (latency.isSpike(nanos)) {
      latency.record(
          command.spec().has(CommandFlag.FAST) ? LatencyEvent.FAST_COMMAND : LatencyEvent.COMMAND,
          nanos);
    }
    return slowLog.wants(nanos / 1000) && isLogged(command);
  }

  private static boolean isLogged(Command command) {
    return !command.spec().has(CommandFlag.SKIP_COMMANDLOG);
  }

  /** A command that runs in several parts, which count as one run when it ends. */
  final class Unfinished {
    private final Connection client;
    private final Command command;
    private final LoggedCall logged;
    private final int slot;
    private long nanos;
    private boolean rejected;

    Unfinished(Call call) {
      this.client = Connection.of(call);
      this.command = requireNonNull(call.command());
      this.logged = LoggedCall.of(call, settings);
      // EXEC's time belongs to the slots of its commands.
      this.slot = command.spec().has(CommandFlag.NO_QUEUE) ? -1 : call.slot();
    }

    void add(long partNanos) {
      nanos += partNanos;
    }

    /** Says that its last attempt was refused, so that it counts only as that. */
    void reject() {
      rejected = true;
    }

    void finish() {
      if (!rejected && countRun(client, command, nanos)) {
        slowLog.add(logged, nanos / 1000);
      }
    }

    /** Ends with a part that ran outside the dispatcher, and so was not charged to its slot. */
    void finishWith(long partNanos, long replyBytes) {
      add(partNanos);
      finish();
      slotStats.ran(slot, partNanos, 0, 0);
      stats.addCommandTime(partNanos);
      if (largeReplies.wants(replyBytes) && isLogged(command)) {
        largeReplies.add(logged, replyBytes);
      }
    }
  }
}
