package io.baton.node.client;

import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.pubsub.Topic;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import java.util.stream.Stream;

/** Brings a change of users to their connections at once, and closes those that it cannot suit. */
final class RightsReview {
  private static final CommandSpec MONITOR = CommandSpecs.named("monitor").orElseThrow();
  private static final CommandSpec IMPORT_SOURCE =
      CommandSpecs.named("client|import-source").orElseThrow();

  private RightsReview() {}

  static void review(Connection connection, Users users) {
    User user = users.named(connection.user().name());
    if (user == null || !keepsSubscriptions(user, connection) || !keepsModes(user, connection)) {
      connection.dismiss();
    } else {
      connection.login().renew(user);
    }
  }

  /** MONITOR and CLIENT IMPORT-SOURCE go on working with no further command to refuse. */
  private static boolean keepsModes(User user, Connection connection) {
    return (!connection.isImporting() || user.hasCommand(IMPORT_SOURCE))
        && (!connection.isMonitor() || user.hasCommand(MONITOR));
  }

  private static boolean keepsSubscriptions(User user, Connection connection) {
    return !connection.isSubscriber()
        || Stream.of(Topic.Kind.values())
            .flatMap(kind -> connection.subscriptions().of(kind).stream())
            .allMatch(
                topic -> user.mayUseChannel(topic.name(), topic.kind() == Topic.Kind.PATTERN));
  }
}
