package io.baton.node.client;

import static io.baton.node.config.Directives.MAXCLIENTS;

import io.baton.cluster.Cluster;
import io.baton.node.access.Users;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.node.host.Host;
import io.baton.node.replication.ReplicationLink;
import io.baton.node.stats.Stats;
import io.baton.node.stats.Stats.Counter;
import io.baton.runtime.Link;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Admits clients, up to a limit and unless protected mode shuts them out. */
public final class Acceptor {
  /** For the JVM, the node's own files and its links to other nodes, beside the cluster bus's. */
  private static final int RESERVED_FILES = 128;

  private final Settings settings;
  private final Stats stats;
  private final Users users;
  private final @Nullable Cluster cluster;
  private final Connections connections;
  private final Dispatch dispatch;
  private final BooleanSupplier passesForPrimary;
  private final long maxOpenFiles;

  public Acceptor(
      Settings settings,
      Host host,
      Stats stats,
      Users users,
      @Nullable Cluster cluster,
      Connections connections,
      Dispatch dispatch,
      BooleanSupplier passesForPrimary) {
    this.passesForPrimary = passesForPrimary;
    this.settings = settings;
    this.stats = stats;
    this.users = users;
    this.cluster = cluster;
    this.connections = connections;
    this.dispatch = dispatch;
    this.maxOpenFiles = host.process().maxOpenFiles();
  }

  public Link.Listener accept(Link link) {
    Connection connection = connections.create(link, dispatch);
    if (connections.size() >= capacity()) {
      reject(connection, "ERR max number of clients reached");
    } else if (users.isProtectedFrom(link.remote())) {
      reject(
          connection,
          "DENIED Baton is in protected mode and accepts only connections from its own machine."
              + " Give the default user a password or, if every host that can reach it is trusted,"
              + " set protected-mode to no.");
    } else {
      connection.labels().cameToPrimary = passesForPrimary.getAsBoolean();
      connection.labels().encrypted =
          !link.local().isUnixSocket()
              && link.local().port() == settings.get(SecurityDirectives.TLS_PORT);
      connections.add(connection);
      stats.count(Counter.TOTAL_CONNECTIONS_RECEIVED);
      SecurityDirectives.UserField field = settings.get(SecurityDirectives.TLS_AUTH_CLIENTS_USER);
      if (connection.isEncrypted() && field != SecurityDirectives.UserField.OFF) {
        return new CertificateLogin(users, stats, field, link, connection);
      }
    }
    return connection.listener();
  }

  /** Lists a link that this node dialled and reads itself, as it does the one to its primary. */
  public Connection list(Link link, ReplicationLink reader) {
    Connection connection = connections.create(link, dispatch);
    connection.streamTo(reader);
    connections.add(connection);
    return connection;
  }

  /** maxclients, or fewer if the node would otherwise be unable to open its own files. */
  public long capacity() {
    int busLinks = cluster == null ? 0 : 2 * cluster.topology().members().size();
    return Math.clamp(maxOpenFiles - RESERVED_FILES - busLinks, 1, settings.get(MAXCLIENTS));
  }

  private void reject(Connection connection, String error) {
    stats.count(Counter.REJECTED_CONNECTIONS);
    connection.session().replies().error(error);
    connection.close();
  }
}
