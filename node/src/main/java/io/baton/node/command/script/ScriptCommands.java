package io.baton.node.command.script;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.eval.ScriptRunner;
import io.baton.node.script.LuaText;
import io.baton.node.script.Program;
import io.baton.node.script.Script;
import io.baton.node.script.Scripting;
import io.baton.protocol.command.CommandErrors;

/** The subcommands of SCRIPT. */
public final class ScriptCommands {
  private final Scripting scripting;
  private final ScriptRunner scriptRunner;

  public ScriptCommands(Scripting scripting, ScriptRunner scriptRunner) {
    this.scriptRunner = scriptRunner;
    this.scripting = scripting;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("script")
        .add("script|load", this::load)
        .add("script|exists", this::exists)
        .add("script|show", this::show)
        .add("script|flush", this::flush)
        .add("script|kill", this::kill)
        .add("script|debug", ScriptCommands::debug);
  }

  /** Either way of flushing is instant: the JVM frees the memory later. */
  static boolean hasValidFlushMode(Call call) {
    return call.count() == 2 || (call.count() == 3 && (call.is(2, "SYNC") || call.is(2, "ASYNC")));
  }

  private void load(Call call) {
    Script script = scripting.cache().load(LuaText.of(call, 2), true);
    scripting.replicateCache();
    call.reply().bulk(script.sha());
  }

  private void exists(Call call) {
    call.reply().array(call.count() - 2L);
    for (int position = 2; position < call.count(); position++) {
      call.reply().integer(scripting.cache().find(LuaText.of(call, position)) == null ? 0 : 1);
    }
  }

  private void show(Call call) {
    Script script = scripting.cache().find(LuaText.of(call, 2));
    if (script == null) {
      throw EvalCommands.noScript();
    }
    call.reply().bulk(LuaText.bytes(script.source()));
  }

  private void flush(Call call) {
    if (!hasValidFlushMode(call)) {
      throw new CommandException("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
    }
    scripting.cache().flush();
    scripting.replicateCache();
    call.reply().ok();
  }

  private void kill(Call call) {
    scriptRunner.kill(Program.Kind.SCRIPT);
    call.reply().ok();
  }

  private static void debug(Call call) {
    if (call.is(2, "YES") || call.is(2, "SYNC")) {
      Connection.of(call).labels().wantsDebugger = true;
      throw new CommandException(CommandErrors.NO_DEBUGGER);
    }
    if (!call.is(2, "NO")) {
      throw new CommandException(CommandErrors.UNKNOWN_DEBUG_MODE);
    }
    Connection.of(call).labels().wantsDebugger = false;
    call.reply().ok();
  }
}
