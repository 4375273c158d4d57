package io.baton.node.command.script;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.eval.ScriptRunner;
import io.baton.node.script.LuaText;
import io.baton.node.script.Program;
import io.baton.node.script.Script;
import io.baton.node.script.Scripting;
import io.baton.node.script.Traits;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.store.bytes.Slice;
import java.util.Set;
import java.util.function.Function;

/** EVAL, EVALSHA, FCALL and their read-only forms. */
public final class EvalCommands {
  private static final int KEY_COUNT = 2;
  private static final int SHA_LENGTH = 40;

  private final Scripting scripting;
  private final ScriptRunner scriptRunner;

  public EvalCommands(Scripting scripting, ScriptRunner scriptRunner) {
    this.scriptRunner = scriptRunner;
    this.scripting = scripting;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("eval", new Scripted(this::eval, EvalCommands::traitsOfSource))
        .add("eval_ro", this::eval)
        .add("evalsha", new Scripted(this::evalSha, this::traitsOfCached))
        .add("evalsha_ro", this::evalSha)
        .add("fcall", new Scripted(this::callFunction, this::traitsOfFunction))
        .add("fcall_ro", this::callFunction);
  }

  static CommandException noScript() {
    return new CommandException("NOSCRIPT No matching script.");
  }

  private void eval(Call call) {
    int keyCount = keyCount(call, call.integer(KEY_COUNT));
    run(call, scripting.cache().load(LuaText.of(call, 1), false), keyCount);
  }

  private void evalSha(Call call) {
    if (call.arg(1).length() != SHA_LENGTH) {
      throw noScript();
    }
    int keyCount = keyCount(call, call.integer(KEY_COUNT));
    Script script = scripting.cache().find(LuaText.of(call, 1));
    if (script == null) {
      throw noScript();
    }
    run(call, script, keyCount);
  }

  private void run(Call call, Script script, int keyCount) {
    if (Connection.of(call).labels().wantsDebugger) {
      throw new CommandException(CommandErrors.SCRIPT_NOT_DEBUGGED);
    }
    Program program = scripting.cache().program(script);
    scripting.replicateCache();
    scriptRunner.run(call, program, KEY_COUNT + 1, keyCount);
  }

  private void callFunction(Call call) {
    Program program = scripting.functions().find(LuaText.of(call, 1));
    if (program == null) {
      throw new CommandException("ERR Function not found");
    }
    int keyCount = keyCount(call, call.integer(KEY_COUNT, "ERR Bad number of keys provided"));
    scriptRunner.run(call, program, KEY_COUNT + 1, keyCount);
  }

  private static int keyCount(Call call, long count) {
    if (count > call.count() - KEY_COUNT - 1) {
      throw new CommandException("ERR Number of keys can't be greater than number of args");
    }
    if (count < 0) {
      throw new CommandException("ERR Number of keys can't be negative");
    }
    return (int) count;
  }

  private static Traits traitsOfSource(Call call) {
    Slice source = call.arg(1);
    if (source.length() == 0 || source.array()[source.offset()] != '#') {
      return Traits.UNDECLARED;
    }
    try {
      return Traits.of(LuaText.of(call, 1));
    } catch (CommandException e) {
      // The command reports this when it runs.
      return Traits.UNDECLARED;
    }
  }

  private Traits traitsOfCached(Call call) {
    Script script = scripting.cache().find(LuaText.of(call, 1));
    return script == null ? Traits.UNDECLARED : script.traits();
  }

  private Traits traitsOfFunction(Call call) {
    Program program = scripting.functions().find(LuaText.of(call, 1));
    return program == null ? Traits.UNDECLARED : program.traits();
  }

  private record Scripted(Handler handler, Function<Call, Traits> traits)
      implements Handler.Variable {
    @Override
    public void run(Call call) {
      handler.run(call);
    }

    @Override
    public Set<CommandFlag> flags(Call call) {
      return traits.apply(call).commandFlags();
    }
  }
}
