package io.baton.node.client;

import io.baton.node.access.ByteText;
import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.config.SecurityDirectives.UserField;
import io.baton.node.stats.Stats;
import io.baton.runtime.Link;
import java.util.stream.Stream;

/**
 * Logs a client in as the user that its certificate names, when its first bytes show that the
 * handshake is over.
 */
record CertificateLogin(Users users, Stats stats, UserField field, Link link, Connection connection)
    implements Link.Listener {
  @Override
  public void received(byte[] bytes, int offset, int length) {
    link.certifiedNames().stream()
        .flatMap(names -> (field == UserField.CN ? names.commonNames() : names.uris()).stream())
        .flatMap(name -> Stream.ofNullable(users.named(ByteText.of(name))))
        .filter(User::isEnabled)
        .findFirst()
        .ifPresentOrElse(
            connection.login()::certify,
            () ->
                stats.add(
                    Stats.Counter.ACL_ACCESS_DENIED_TLS_CERT,
                    link.certifiedNames().isPresent() ? 1 : 0));
    link.handOver(connection.listener());
    connection.listener().received(bytes, offset, length);
  }

  @Override
  public void closed(String reason) {
    connection.listener().closed(reason);
  }
}
