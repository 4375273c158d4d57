package io.baton.node.command.connection;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Wait;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.client.Output;
import io.baton.node.client.Output.ReplyMode;
import io.baton.node.routing.Pause;

/** The subcommands of CLIENT that stop and start things: commands, waits, replies and the like. */
public final class SwitchCommands {
  private final Connections connections;
  private final Pause pause;

  public SwitchCommands(Connections connections, Pause pause) {
    this.pause = pause;
    this.connections = connections;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("client|pause", this::pause)
        .add("client|unpause", this::unpause)
        .add("client|unblock", this::unblock)
        .add("client|reply", SwitchCommands::reply)
        .add("client|no-touch", SwitchCommands::noTouch)
        .add("client|import-source", SwitchCommands::importSource)
        .add("client|no-evict", SwitchCommands::noEvict);
  }

  /** Reads the ON or OFF after a subcommand's name. */
  static boolean isOn(Call call) {
    if (!call.is(2, "ON") && !call.is(2, "OFF")) {
      throw CommandException.syntax();
    }
    return call.is(2, "ON");
  }

  private static void importSource(Call call) {
    Connection.of(call).setImporting(isOn(call));
    call.reply().ok();
  }

  private void pause(Call call) {
    if (call.count() > 4) {
      throw CommandException.subcommandSyntax(call);
    }
    boolean everything = call.count() == 3 || call.is(3, "ALL");
    if (!everything && !call.is(3, "WRITE")) {
      throw new CommandException("ERR CLIENT PAUSE mode must be WRITE or ALL");
    }
    long millis = Wait.millis(call, 2);
    // A transaction that asks for a pause is not stopped halfway.
    afterCommand(() -> pause.begin(millis, everything));
    call.reply().ok();
  }

  private void unpause(Call call) {
    afterCommand(pause::end);
    call.reply().ok();
  }

  private void afterCommand(Runnable action) {
    connections.running().afterwards(action);
  }

  private void unblock(Call call) {
    if (call.count() > 4) {
      throw CommandException.subcommandSyntax(call);
    }
    boolean timeOut = call.count() == 3 || call.is(3, "TIMEOUT");
    if (!timeOut && !call.is(3, "ERROR")) {
      throw new CommandException("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    }
    Connection client = connections.withId(call.integer(2));
    Connection.Deferred wait = client == null ? null : client.deferred();
    if (wait == null || !wait.isInterruptible()) {
      call.reply().integer(0);
      return;
    }
    if (timeOut) {
      wait.timeOut();
    } else {
      wait.fail("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }
    call.reply().integer(1);
  }

  private static void reply(Call call) {
    Output output = Connection.of(call).output();
    if (call.is(2, "SKIP")) {
      if (output.replyMode() != ReplyMode.OFF) {
        output.setReplyMode(ReplyMode.SKIP_NEXT);
      }
    } else {
      output.setReplyMode(isOn(call) ? ReplyMode.ON : ReplyMode.OFF);
    }
    call.reply().ok();
  }

  private static void noTouch(Call call) {
    Connection.of(call).labels().leavesKeysUntouched = isOn(call);
    call.reply().ok();
  }

  private static void noEvict(Call call) {
    Connection.of(call).labels().exemptFromEviction = isOn(call);
    call.reply().ok();
  }
}
