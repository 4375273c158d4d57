package io.baton.node.command.script;

import io.baton.node.command.Call;
import io.baton.node.command.Handlers;
import io.baton.node.command.Options;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Commands on the registries of scripts and of function libraries. */
public final class ScriptCommands {
  private final Map<String, byte[]> scripts = new HashMap<>();
  private final Map<String, byte[]> libraries = new TreeMap<>();

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("script")
        .add("script|flush", this::flushScripts)
        .addContainer("function")
        .add("function|flush", this::flushLibraries)
        .add("function|list", this::list);
  }

  private void flushScripts(Call call) {
    takeFlushMode(call);
    scripts.clear();
    call.reply().ok();
  }

  private void flushLibraries(Call call) {
    takeFlushMode(call);
    libraries.clear();
    call.reply().ok();
  }

  private void list(Call call) {
    call.reply().array(libraries.size());
    libraries.keySet().forEach(call.reply()::bulk);
  }

  private static void takeFlushMode(Call call) {
    Options options = new Options(call, 2);
    if (!options.take("ASYNC")) {
      options.take("SYNC");
    }
    options.end();
  }
}
