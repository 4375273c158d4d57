package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.doctor.Variants.Variant;
import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import io.baton.runtime.Endpoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks that a client would notice no difference when another node serves it. */
record Differences(Examination exam, Consumer<Finding> findings) {
  private static final int MAX_USERS_NAMED = 10;
  private static final int MAX_NODES_NAMED = 5;

  /** The directives that shape data, keep it, admit clients or decide failovers. */
  private static final Pattern MATTERS =
      Pattern.compile(
          String.join(
              "|",
              "(hash|list|set|zset)-max-(listpack|intset)-.*|stream-node-max-.*|hll-sparse-max-bytes",
              "maxmemory|maxmemory-policy|(cluster-)?databases|notify-keyspace-events",
              "save|appendonly|appendfsync|stop-writes-on-bgsave-error|min-replicas-.*",
              "maxclients|timeout|proto-max-bulk-len|client-(query|output)-buffer-limit",
              "busy-reply-threshold|lua-memory-limit|replica-(read-only|serve-stale-data)",
              "protected-mode|acl-pubsub-default|primary(user|auth)|cluster-bus-secret",
              "tls-(cluster|replication|auth-clients)|repl-(timeout|backlog-size)|group-failover-timeout",
              "cluster-(node-timeout|require-full-coverage|allow-(reads|pubsubshard)-when-down)"));

  void check() {
    Map<Endpoint, Map<String, String>> settings = new LinkedHashMap<>();
    Map<Endpoint, NodeUsers> users = new LinkedHashMap<>();
    for (NodeFacts node : exam.nodes()) {
      settings.put(node.address(), node.settings());
      if (node.users() != null) {
        users.put(node.address(), node.users());
      }
    }
    Variants.ofUsers(users).stream()
        .filter(user -> user.values().size() > 1)
        .limit(MAX_USERS_NAMED)
        .forEach(this::user);
    Variants.ofSettings(settings).stream()
        .filter(setting -> MATTERS.matcher(setting.name()).matches())
        .forEach(this::setting);
  }

  /** Another server, or another release, may not know it. */
  private void setting(Variants setting) {
    List<Variant> known = setting.values().stream().filter(each -> each.value() != null).toList();
    if (known.size() < 2) {
      return;
    }
    String usual = NodeSettings.isSecret(setting.name()) ? "VALUE" : quoted(known.getFirst());
    String others =
        known.stream()
            .skip(1)
            .map(each -> quoted(each) + " on " + nodes(each))
            .collect(Collectors.joining(", "));
    findings.accept(
        new Finding(
            Kind.SETTINGS_DIFFER,
            NodeSettings.isSecret(setting.name())
                ? "%s on %s is not that of the other nodes."
                    .formatted(setting.name(), nodes(known.get(1)))
                : "%s is %s, but %s on the other nodes.".formatted(setting.name(), others, usual),
            "Where it differs, send CONFIG SET %s %s, and then CONFIG REWRITE."
                    .formatted(setting.name(), usual)
                + exam.remedy(
                    " Or: baton cluster config set " + setting.name() + " " + usual, "")));
  }

  private void user(Variants user) {
    List<Variant> present = user.values().stream().filter(each -> each.value() != null).toList();
    Variant usual = present.getFirst();
    String others =
        user.values().stream()
            .filter(each -> !each.equals(usual))
            .map(
                each ->
                    (each.value() == null
                            ? "is missing"
                            : Objects.equals(each.value(), usual.value())
                                ? "has other passwords"
                                : "has other rules")
                        + " on "
                        + nodes(each))
            .collect(Collectors.joining(", and "));
    findings.accept(
        new Finding(
            Kind.USERS_DIFFER,
            "The user %s of %s %s.".formatted(user.name(), nodes(usual), others),
            "Its clients may be refused after a failover or a move. "
                + exam.remedy(
                    "Copy the users of the node that is right: baton cluster acl sync "
                        + usual.nodes().getFirst(),
                    "Send the same ACL SETUSER to every node.")));
  }

  private static String quoted(Variant variant) {
    String value = String.valueOf(variant.value());
    return value.matches("[\\w.-]+") ? value : "'" + value + "'";
  }

  private static String nodes(Variant variant) {
    int more = variant.nodes().size() - MAX_NODES_NAMED;
    return variant.nodes().stream()
            .limit(MAX_NODES_NAMED)
            .map(Endpoint::toString)
            .collect(Collectors.joining(", "))
        + (more > 0 ? " and " + more + " more" : "");
  }
}
