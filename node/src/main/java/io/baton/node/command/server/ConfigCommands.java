package io.baton.node.command.server;

import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.config.ConfigException;
import io.baton.node.config.Rewrite;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.SlotStats;
import io.baton.node.stats.Stats;
import io.baton.protocol.Glob;
import io.baton.protocol.command.CommandTable;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CONFIG. */
public final class ConfigCommands {
  private static final String REWRITE_FAILED = "ERR Rewriting config file: ";

  /** Valkey's knobs for its own tests. As there, no pattern finds them. */
  private static final Set<String> HIDDEN =
      Set.of(
          "aof-disable-auto-gc",
          "cluster-ping-interval",
          "debug-context",
          "enable-debug-assert",
          "key-load-delay",
          "loading-process-events-interval-bytes",
          "rdb-key-save-delay",
          "use-exit-on-panic",
          "watchdog-period");

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final SlotStats slotStats;
  private final CommandTable<Command> commands;
  private final Users users;
  private @Nullable Worker writer;

  public ConfigCommands(
      Settings settings,
      Environment environment,
      Stats stats,
      SlotStats slotStats,
      CommandTable<Command> commands,
      Users users) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.slotStats = slotStats;
    this.commands = commands;
    this.users = users;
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
        settings.configGet(
            name ->
                HIDDEN.contains(name)
                    ? patterns.stream().anyMatch(name::equalsIgnoreCase)
                    : globs.stream().anyMatch(glob -> glob.matches(name)));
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
      settings.configSet(call.texts(2), Users.isLocal(call.caller().remote()));
    } catch (ConfigException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
    call.reply().ok();
  }

  private void rewrite(Call call) {
    Path file = settings.file();
    if (file == null) {
      throw new CommandException("ERR The server is running without a config file");
    }

    Rewrite rewrite = new Rewrite(settings, users.configurationLines());
    Disk disk = environment.disk();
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
      writer = environment.workers().get();
    }
    Deferred deferred = Connection.of(call).defer();
    writer.submit(
        () -> rewrite.applyTo(file, disk),
        () -> deferred.reply(Replies::ok),
        cause -> deferred.fail(REWRITE_FAILED + cause.getMessage()));
  }

  private void resetStats(Call call) {
    commands.all().forEach(command -> command.stats().reset());
    stats.reset();
    slotStats.reset();
    call.reply().ok();
  }
}
