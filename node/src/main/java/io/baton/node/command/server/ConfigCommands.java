package io.baton.node.command.server;

import io.baton.node.Node;
import io.baton.node.command.Call;
import io.baton.node.command.CommandException;
import io.baton.node.command.Handlers;
import io.baton.node.config.ConfigException;
import io.baton.protocol.Glob;
import java.util.List;
import java.util.Map;

/** CONFIG. */
public final class ConfigCommands {
  private final Node node;

  public ConfigCommands(Node node) {
    this.node = node;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("config")
        .add("config|get", this::get)
        .add("config|set", this::set)
        .add("config|resetstat", this::resetStats);
  }

  /** A setting that is asked for by name comes back spelled as it was asked for. */
  private void get(Call call) {
    List<String> patterns = call.texts(2);
    List<Glob> globs = patterns.stream().map(Glob::forNames).toList();
    Map<String, String> found =
        node.settings().configGet(name -> globs.stream().anyMatch(glob -> glob.matches(name)));
    call.reply().map(found.size());
    found.forEach(
        (name, value) -> {
          String spelled =
              patterns.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
          call.reply().field(spelled, value);
        });
  }

  private void set(Call call) {
    try {
      node.settings().configSet(call.texts(2));
    } catch (ConfigException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
    call.reply().ok();
  }

  private void resetStats(Call call) {
    node.stats().reset();
    node.slotStats().reset();
    call.reply().ok();
  }
}
