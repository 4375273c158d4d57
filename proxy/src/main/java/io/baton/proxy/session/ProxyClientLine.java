package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.baton.proxy.backend.ConnectionProfile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BiConsumer;

/** A client of the proxy as CLIENT LIST shows it. */
record ProxyClientLine(long id, SequencedMap<String, String> fields) {
  /** Clients' parsers expect Valkey's fields, so those that mean nothing here are 0. */
  private static final List<String> UNUSED =
      List.of("watch", "qbuf-free", "argv-mem", "multi-mem", "rbs", "rbp", "obl", "oll");

  static ProxyClientLine of(ProxySession client) {
    ProxySession.Identity identity = client.identity();
    ConnectionProfile profile = client.dispatcher().profile();
    ClientTracking tracking = client.dispatcher().tracking();
    long now = client.dispatcher().backend().roughMillis();
    List<Topic> topics = client.topics();
    SequencedMap<String, String> fields = new LinkedHashMap<>();
    BiConsumer<String, Object> add = (name, value) -> fields.put(name, value.toString());
    add.accept("id", identity.id);
    add.accept("addr", client.link().remote());
    add.accept("laddr", client.link().local());
    add.accept("fd", 0);
    add.accept("name", identity.name);
    add.accept("age", (now - identity.openedMillis) / 1000);
    add.accept("idle", (now - identity.activeMillis) / 1000);
    add.accept("flags", flags(client, !topics.isEmpty()));
    add.accept("capa", "");
    add.accept("db", profile.database());
    for (String prefix : List.of("", "p", "s")) {
      add.accept(
          prefix + "sub", topics.stream().filter(topic -> topic.prefix().equals(prefix)).count());
    }
    add.accept("multi", client.queuedCount());
    add.accept("qbuf", client.inputBytes());
    UNUSED.forEach(name -> add.accept(name, 0));
    add.accept("omem", client.replies().bytes());
    add.accept("tot-mem", client.inputBytes() + client.replies().bytes());
    add.accept("events", client.replies().bytes() > 0 ? "rw" : "r");
    add.accept("cmd", identity.lastCommand == null ? "NULL" : identity.lastCommand.name());
    add.accept("user", new String(profile.user().getBytes(ISO_8859_1), UTF_8));
    add.accept("redir", tracking == null ? -1 : tracking.redirectId());
    add.accept("resp", profile.resp3() ? 3 : 2);
    add.accept("lib-name", identity.libraryName);
    add.accept("lib-ver", identity.libraryVersion);
    return new ProxyClientLine(identity.id, fields);
  }

  String field(String name) {
    return fields.getOrDefault(name, "");
  }

  long number(String name) {
    return Long.parseLong(field(name));
  }

  String text() {
    return fields.entrySet().stream()
        .map(field -> field.getKey() + "=" + field.getValue())
        .collect(joining(" ", "", "\n"));
  }

  private static String flags(ProxySession client, boolean subscribes) {
    String flags =
        (subscribes ? "P" : "")
            + (client.queuedCount() >= 0 ? "x" : "")
            + (client.isBlocked() ? "b" : "")
            + (client.dispatcher().tracking() != null ? "t" : "");
    return flags.isEmpty() ? "N" : flags;
  }
}
