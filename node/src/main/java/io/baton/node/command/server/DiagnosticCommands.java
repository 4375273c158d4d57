package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.diagnostics.Addresses;
import io.baton.node.diagnostics.CommandLog;
import io.baton.node.diagnostics.LoggedCall;
import io.baton.node.diagnostics.Monitors;
import java.util.List;

/** COMMANDLOG, SLOWLOG and MONITOR. */
public final class DiagnosticCommands {
  private static final int DEFAULT_ENTRIES = 10;

  private final Monitors monitors;
  private final List<CommandLog> logs;

  public DiagnosticCommands(List<CommandLog> logs, Monitors monitors) {
    this.logs = logs;
    this.monitors = monitors;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("monitor", this::monitor)
        .addContainer("slowlog")
        .add("slowlog|get", this::getSlowEntries)
        .add("slowlog|len", call -> call.reply().integer(slowLog().size()))
        .add("slowlog|reset", call -> clear(call, slowLog()))
        .addContainer("commandlog")
        .add("commandlog|get", call -> write(call.reply(), count(call), logAt(call, 3)))
        .add("commandlog|len", call -> call.reply().integer(logAt(call, 2).size()))
        .add("commandlog|reset", call -> clear(call, logAt(call, 2)));
  }

  private void monitor(Call call) {
    if (!call.mayBlock()) {
      throw new CommandException("ERR MONITOR isn't allowed for DENY BLOCKING client");
    }
    if (!monitors.includes(Connection.of(call))) {
      monitors.add(Connection.of(call));
      call.reply().ok();
    }
  }

  private void getSlowEntries(Call call) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    write(call.reply(), call.count() == 2 ? DEFAULT_ENTRIES : count(call), slowLog());
  }

  private static long count(Call call) {
    long count =
        call.integer(2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
    return count < 0 ? Long.MAX_VALUE : count;
  }

  private static void write(Replies reply, long count, CommandLog log) {
    List<CommandLog.Entry> entries = log.latest(count);
    reply.array(entries.size());
    for (CommandLog.Entry entry : entries) {
      LoggedCall call = entry.call();
      reply.array(6);
      reply.integer(entry.id());
      reply.integer(call.unixSeconds());
      reply.integer(entry.value());
      reply.array(call.arguments().size());
      call.arguments().forEach(reply::bulk);
      reply.bulk(Addresses.shown(call.client()));
      reply.bulk(call.clientName());
    }
  }

  private static void clear(Call call, CommandLog log) {
    log.clear();
    call.reply().ok();
  }

  private CommandLog slowLog() {
    return logs.stream()
        .filter(log -> log.kind() == CommandLog.Kind.SLOW)
        .findFirst()
        .orElseThrow();
  }

  private CommandLog logAt(Call call, int position) {
    return logs.stream()
        .filter(log -> log.kind().label().equalsIgnoreCase(call.text(position)))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandException(
                    "ERR type should be one of the following: slow, large-request, large-reply"));
  }
}
