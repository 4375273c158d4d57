package io.baton.node.config;

import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_BUS_PORT;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_CLIENT_IPV4;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_CLIENT_IPV6;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_CLIENT_PORT;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_HOSTNAME;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_HUMAN_NODENAME;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_IP;
import static io.baton.node.config.Directives.CLUSTER_ANNOUNCE_PORT;
import static io.baton.node.config.Directives.CLUSTER_COMPACT_HEARTBEATS;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.SecurityDirectives.CLUSTER_ANNOUNCE_CLIENT_TLS_PORT;
import static io.baton.node.config.SecurityDirectives.CLUSTER_ANNOUNCE_TLS_PORT;
import static io.baton.node.config.SecurityDirectives.TLS_PORT;

import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.Profile;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.function.Consumer;

/** The directives that say how a node presents itself on the cluster bus. */
public final class BusSettings {
  private static final List<Directive<?>> ALL =
      List.of(
          CLUSTER_ANNOUNCE_IP,
          CLUSTER_ANNOUNCE_PORT,
          CLUSTER_ANNOUNCE_BUS_PORT,
          CLUSTER_ANNOUNCE_HOSTNAME,
          CLUSTER_ANNOUNCE_HUMAN_NODENAME,
          CLUSTER_ANNOUNCE_CLIENT_IPV4,
          CLUSTER_ANNOUNCE_CLIENT_IPV6,
          CLUSTER_ANNOUNCE_CLIENT_PORT,
          CLUSTER_ANNOUNCE_TLS_PORT,
          CLUSTER_ANNOUNCE_CLIENT_TLS_PORT,
          CLUSTER_COMPACT_HEARTBEATS,
          PORT,
          TLS_PORT,
          SecurityDirectives.TLS_CLUSTER);

  private BusSettings() {}

  /**
   * Where a member takes replicas and slot moves. The bus knows it by the port that tls-cluster
   * names.
   */
  public static Endpoint replicationEndpoint(Settings settings, Member member) {
    Endpoint usual = member.clientEndpoint();
    return settings.encryptsReplication() == settings.encryptsPeers()
        ? usual
        : new Endpoint(usual.host(), member.profile().otherPort());
  }

  /** Passes them on now, and whenever one changes. */
  public static void follow(Settings settings, Consumer<BusOptions> bus) {
    Runnable apply = () -> bus.accept(read(settings));
    apply.run();
    ALL.forEach(directive -> settings.onChange(directive, apply));
  }

  private static BusOptions read(Settings settings) {
    boolean encrypted = settings.encryptsPeers();
    int otherPort = settings.get(encrypted ? CLUSTER_ANNOUNCE_PORT : CLUSTER_ANNOUNCE_TLS_PORT);
    int port = settings.get(encrypted ? CLUSTER_ANNOUNCE_TLS_PORT : CLUSTER_ANNOUNCE_PORT);
    return new BusOptions(
        settings.get(CLUSTER_ANNOUNCE_IP),
        port == 0 ? settings.peerPort() : port,
        settings.get(CLUSTER_ANNOUNCE_BUS_PORT),
        new Profile(
            settings.get(CLUSTER_ANNOUNCE_HOSTNAME),
            settings.get(CLUSTER_ANNOUNCE_HUMAN_NODENAME),
            settings.get(CLUSTER_ANNOUNCE_CLIENT_IPV4),
            settings.get(CLUSTER_ANNOUNCE_CLIENT_IPV6),
            settings.get(CLUSTER_ANNOUNCE_CLIENT_PORT),
            settings.get(CLUSTER_ANNOUNCE_CLIENT_TLS_PORT),
            otherPort == 0 ? settings.get(encrypted ? PORT : TLS_PORT) : otherPort),
        settings.get(CLUSTER_COMPACT_HEARTBEATS));
  }
}
