package io.baton.node.command.script;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.eval.ScriptRunner;
import io.baton.node.script.Functions;
import io.baton.node.script.Library;
import io.baton.node.script.LuaText;
import io.baton.node.script.Program;
import io.baton.node.script.ScriptFlag;
import io.baton.node.script.Scripting;
import io.baton.protocol.Glob;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.LibraryDump;
import io.baton.store.rdb.RdbException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The subcommands of FUNCTION. */
public final class FunctionCommands {
  private static final String ENGINE = "LUA";

  private final Scripting scripting;
  private final ScriptRunner scriptRunner;

  public FunctionCommands(Scripting scripting, ScriptRunner scriptRunner) {
    this.scriptRunner = scriptRunner;
    this.scripting = scripting;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("function")
        .add("function|load", this::load)
        .add("function|delete", this::delete)
        .add("function|flush", this::flush)
        .add("function|dump", call -> call.reply().bulk(LibraryDump.serialize(functions().codes())))
        .add("function|restore", this::restore)
        .add("function|list", this::list)
        .add("function|stats", this::stats)
        .add("function|kill", this::kill);
  }

  private void load(Call call) {
    int last = call.count() - 1;
    for (int position = 2; position < last; position++) {
      if (!call.is(position, "REPLACE")) {
        throw new CommandException("ERR Unknown option given: " + call.text(position));
      }
    }
    String code = LuaText.of(call, last);
    functions().load(List.of(code), last > 2);
    call.replicateOutsideSlots();
    call.reply().bulk(Functions.nameOf(code));
  }

  private void delete(Call call) {
    if (!functions().delete(LuaText.of(call, 2))) {
      throw new CommandException("ERR Library not found");
    }
    call.replicateOutsideSlots();
    call.reply().ok();
  }

  private void flush(Call call) {
    requireAtMost(call, 3);
    if (!ScriptCommands.hasValidFlushMode(call)) {
      throw new CommandException("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
    }
    scripting.replaceFunctions(scripting.newFunctions());
    call.replicateOutsideSlots();
    call.reply().ok();
  }

  private void restore(Call call) {
    requireAtMost(call, 4);
    String policy = call.count() == 4 ? call.text(3).toUpperCase(Locale.ROOT) : "APPEND";
    if (!List.of("APPEND", "REPLACE", "FLUSH").contains(policy)) {
      throw new CommandException(
          "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
    }
    List<String> codes = readDump(call.arg(2));
    Functions functions = policy.equals("FLUSH") ? scripting.newFunctions() : functions();
    for (String code : policy.equals("APPEND") ? codes : List.<String>of()) {
      String name = Functions.nameOf(code);
      if (functions.library(name) != null) {
        throw new CommandException("ERR Library " + name + " already exists");
      }
    }
    functions.load(codes, true);
    scripting.replaceFunctions(functions);
    call.replicateOutsideSlots();
    call.reply().ok();
  }

  private static List<String> readDump(Slice payload) {
    if (!Dump.hasValidFooter(payload)) {
      throw new CommandException("ERR DUMP payload version or checksum are wrong");
    }
    try {
      return LibraryDump.parse(payload.array(), payload.offset(), payload.length()).stream()
          .map(LuaText::of)
          .toList();
    } catch (RdbException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
  }

  private void list(Call call) {
    boolean withCode = false;
    Glob pattern = null;
    for (Options options = new Options(call, 2); options.hasNext(); ) {
      if (!withCode && options.take("WITHCODE")) {
        withCode = true;
      } else if (pattern == null && options.take("LIBRARYNAME")) {
        if (!options.hasNext()) {
          throw new CommandException("ERR library name argument was not given");
        }
        pattern = Glob.forNames(options.nextText());
      } else {
        throw new CommandException("ERR Unknown argument " + options.nextText());
      }
    }
    List<Library> libraries = matching(pattern == null ? Glob.forNames("*") : pattern);
    call.reply().array(libraries.size());
    for (Library library : libraries) {
      describe(call.reply(), library, withCode);
    }
  }

  private List<Library> matching(Glob pattern) {
    return functions().libraries().stream()
        .filter(library -> pattern.matches(library.name().toLowerCase(Locale.ROOT)))
        .toList();
  }

  private static void describe(Replies reply, Library library, boolean withCode) {
    reply.map(withCode ? 4 : 3);
    reply.field("library_name", library.name());
    reply.field("engine", ENGINE);
    reply.bulk("functions");
    reply.array(library.functions().size());
    library.functions().forEach(function -> describe(reply, function));
    if (withCode) {
      reply.bulk("library_code");
      reply.bulk(LuaText.bytes(library.code()));
    }
  }

  private static void describe(Replies reply, Library.Registration function) {
    String description = function.description();
    Set<ScriptFlag> flags = function.program().traits().flags();
    reply.map(3);
    reply.field("name", function.program().name());
    reply.bulk("description");
    reply.bulkOrNil(description == null ? null : Slice.of(LuaText.bytes(description)));
    reply.bulk("flags");
    reply.set(flags.size());
    flags.forEach(flag -> reply.status(flag.word()));
  }

  private void stats(Call call) {
    ScriptRunner.Report running = scriptRunner.report();
    if (running != null && running.program().kind() != Program.Kind.FUNCTION) {
      throw scriptRunner.busy();
    }
    Replies reply = call.reply();
    reply.map(2);
    reply.bulk("running_script");
    if (running == null) {
      reply.nil();
    } else {
      reply.map(3);
      reply.field("name", running.program().name());
      reply.bulk("command");
      reply.array(running.command().size());
      running.command().forEach(reply::bulk);
      reply.field("duration_ms", running.millis());
    }
    reply.bulk("engines");
    reply.map(1);
    reply.bulk(ENGINE);
    reply.map(2);
    reply.field("libraries_count", functions().libraries().size());
    reply.field("functions_count", functions().functionCount());
  }

  private void kill(Call call) {
    scriptRunner.kill(Program.Kind.FUNCTION);
    call.reply().ok();
  }

  private static void requireAtMost(Call call, int count) {
    if (call.count() > count) {
      throw new CommandException(
          "ERR unknown subcommand or wrong number of arguments for '"
              + call.text(1)
              + "'. Try FUNCTION HELP.");
    }
  }

  private Functions functions() {
    return scripting.functions();
  }
}
