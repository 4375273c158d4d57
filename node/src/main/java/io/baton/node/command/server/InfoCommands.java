package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Host;
import io.baton.protocol.peer.DatabaseLayout;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** INFO and TIME. */
public final class InfoCommands {
  private static final Set<String> EVERY_SECTION = Set.of("all", "everything");
  private static final Set<String> ONLY_IF_ASKED = Set.of("commandstats", "latencystats", "tls");

  private record Section(String title, Consumer<InfoText> fields) {
    Section and(Consumer<InfoText> more) {
      return new Section(title, fields.andThen(more));
    }
  }

  private final Host host;
  private final List<Section> sections;

  public InfoCommands(
      Settings settings,
      Host host,
      ProcessInfo process,
      ClientsInfo clients,
      MemoryInfo memory,
      PersistenceInfo persistence,
      ActivityInfo activity,
      WorkInfo work,
      ThreadInfo thread,
      ReplicationInfo replication,
      CommandsInfo commands) {
    this.host = host;
    sections =
        List.of(
            new Section("Server", process::server).and(thread::server),
            new Section("TLS", text -> process.tls(text, host.certificates())),
            new Section("Clients", clients::clients),
            new Section("Memory", memory::memory),
            new Section("Persistence", persistence::persistence),
            new Section("Stats", activity::stats).and(work::stats).and(thread::stats),
            new Section("Replication", replication::replication),
            new Section("CPU", process::cpu).and(thread::cpu),
            new Section("Modules", _ -> {}),
            new Section("Commandstats", commands::calls),
            new Section("Errorstats", commands::errors),
            new Section("Latencystats", commands::latencies),
            new Section("Cluster", text -> describeCluster(settings, text)),
            new Section("Keyspace", activity::keyspace));
  }

  private static void describeCluster(Settings settings, InfoText text) {
    text.add("cluster_enabled", settings.isClustered());
    if (settings.isClustered()) {
      text.add(DatabaseLayout.INFO_FIELD, settings.get(Directives.CLUSTER_DATABASES));
    }
  }

  public void addTo(Handlers handlers) {
    handlers.add("info", this::info).add("time", InfoCommands::time);
  }

  private void info(Call call) {
    List<String> asked = call.texts(1).stream().map(s -> s.toLowerCase(Locale.ROOT)).toList();
    boolean usual = asked.isEmpty() || asked.contains("default");
    boolean all = asked.stream().anyMatch(EVERY_SECTION::contains);
    InfoText text = new InfoText(host);
    for (Section section : sections) {
      String name = section.title().toLowerCase(Locale.ROOT);
      if (all || asked.contains(name) || (usual && !ONLY_IF_ASKED.contains(name))) {
        text.beginSection(section.title());
        section.fields().accept(text);
      }
    }
    call.reply().verbatim(text.toString());
  }

  private static void time(Call call) {
    call.reply().array(2);
    call.reply().bulk(call.now() / 1000);
    call.reply().bulk(call.now() % 1000 * 1000);
  }
}
