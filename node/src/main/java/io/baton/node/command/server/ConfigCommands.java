package io.baton.node.command.server;

import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.config.ConfigException;
import io.baton.node.config.Rewrite;
import io.baton.protocol.Glob;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CONFIG. */
public final class ConfigCommands {
  private static final String REWRITE_FAILED = "ERR Rewriting config file: ";

  private final Node node;
  private @Nullable Worker writer;

  public ConfigCommands(Node node) {
    this.node = node;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("config")
        .add("config|get", this::get)
        .add("config|set", this::set)
        .add("config|rewrite", this::rewrite)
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

  private void rewrite(Call call) {
    Path file = node.settings().file();
    if (file == null) {
      throw new CommandException("ERR The server is running without a config file");
    }

    Rewrite rewrite = new Rewrite(node.settings(), node.users().configurationLines());
    Disk disk = node.environment().disk();
    if (!call.mayBlock()) {
      // Sentinel sends it in a transaction, which cannot wait for a worker.
      try {
        rewrite.applyTo(file, disk);
      } catch (IOException e) {
        throw new CommandException(REWRITE_FAILED + e.getMessage());
      }
      call.reply().ok();
      return;
    }
    if (writer == null) {
      writer = node.environment().workers().get();
    }
    Deferred deferred = call.connection().defer();
    writer.submit(
        () -> rewrite.applyTo(file, disk),
        () -> deferred.reply(Replies::ok),
        cause -> deferred.fail(REWRITE_FAILED + cause.getMessage()));
  }

  private void resetStats(Call call) {
    node.commands().all().forEach(command -> command.stats().reset());
    node.stats().reset();
    node.slotStats().reset();
    call.reply().ok();
  }
}
