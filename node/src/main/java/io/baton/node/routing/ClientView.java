package io.baton.node.routing;

import static io.baton.node.config.Directives.CLUSTER_PREFERRED_ENDPOINT_TYPE;

import io.baton.cluster.membership.Member;
import io.baton.cluster.model.Profile;
import io.baton.node.client.Connection;
import io.baton.node.config.EndpointType;
import io.baton.node.config.Settings;
import io.baton.runtime.Endpoint;

/**
 * The addresses of members, as one client is to be told them.
 *
 * @param reachedAt the IP of this node that the client connected to
 * @param encrypted whether the client uses TLS
 */
public record ClientView(
    EndpointType type, String reachedAt, boolean encrypted, boolean peersUseTls) {
  public static ClientView of(Settings settings, Connection connection) {
    return new ClientView(
        settings.get(CLUSTER_PREFERRED_ENDPOINT_TYPE),
        connection.local().isUnixSocket() ? "" : connection.local().host(),
        connection.isEncrypted(),
        settings.encryptsPeers());
  }

  public String ip(Member member) {
    Profile profile = member.profile();
    String announced = reachedAt.contains(":") ? profile.clientIpv6() : profile.clientIpv4();
    String known = announced.isEmpty() ? member.clientEndpoint().host() : announced;
    // Until another node tells this one its IP, the one that the client reached will do.
    return known.isEmpty() && member.isMyself() ? reachedAt : known;
  }

  public int port(Member member) {
    return port(member, encrypted);
  }

  /** A member's TLS or plain port, or 0 if it has none. */
  public int port(Member member, boolean tls) {
    Profile profile = member.profile();
    int announced = tls ? profile.clientTlsPort() : profile.clientPort();
    if (announced != 0) {
      return announced;
    }
    return tls == peersUseTls ? member.clientEndpoint().port() : profile.otherPort();
  }

  /** Where redirects send the client. */
  public Endpoint endpoint(Member member) {
    String hostname = member.profile().hostname();
    String host =
        switch (type) {
          case IP -> ip(member);
          case HOSTNAME -> hostname.isEmpty() ? "?" : hostname;
          case UNKNOWN_ENDPOINT -> "";
        };
    return new Endpoint(host, port(member));
  }
}
