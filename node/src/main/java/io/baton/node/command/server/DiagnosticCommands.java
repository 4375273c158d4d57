package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.diagnostics.Addresses;
import io.baton.node.diagnostics.Monitors;
import io.baton.node.diagnostics.SlowLog;
import java.util.List;

/** SLOWLOG and MONITOR. */
public final class DiagnosticCommands {
  private static final int DEFAULT_ENTRIES = 10;

  private final Monitors monitors;
  private final SlowLog slowLog;

  public DiagnosticCommands(SlowLog slowLog, Monitors monitors) {
    this.slowLog = slowLog;
    this.monitors = monitors;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("monitor", this::monitor)
        .addContainer("slowlog")
        .add("slowlog|get", this::getEntries)
        .add("slowlog|len", call -> call.reply().integer(slowLog().size()))
        .add("slowlog|reset", this::clearEntries);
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

  private void getEntries(Call call) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    long count =
        call.count() == 2
            ? DEFAULT_ENTRIES
            : call.integer(
                2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
    List<SlowLog.Entry> entries = slowLog().latest(count < 0 ? Long.MAX_VALUE : count);
    Replies reply = call.reply();
    reply.array(entries.size());
    for (SlowLog.Entry entry : entries) {
      reply.array(6);
      reply.integer(entry.id());
      reply.integer(entry.unixSeconds());
      reply.integer(entry.micros());
      reply.array(entry.arguments().size());
      entry.arguments().forEach(reply::bulk);
      reply.bulk(Addresses.shown(entry.client()));
      reply.bulk(entry.clientName());
    }
  }

  private void clearEntries(Call call) {
    slowLog().clear();
    call.reply().ok();
  }

  private SlowLog slowLog() {
    return slowLog;
  }
}
