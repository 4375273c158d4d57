package io.baton.node.sync;

import static io.baton.node.config.Directives.REPLICATION_MODE;

import io.baton.node.config.ConfigException;
import io.baton.node.config.Directive;
import io.baton.node.config.ReplicationMode;
import io.baton.node.config.Settings;
import io.baton.node.replication.Replication;
import java.util.Set;

/**
 * The directive {@code replication-mode}. A primary's says what its shard is to become, and any
 * other node's follows the shard.
 */
final class ModeSetting {
  private final Settings settings;
  private final Replication replication;
  private final SyncElector elector;
  private final Tokens tokens;

  /** The directive says sync only because the shard does. */
  private boolean inherited;

  ModeSetting(Settings settings, Replication replication, SyncElector elector, Tokens tokens) {
    this.settings = settings;
    this.replication = replication;
    this.elector = elector;
    this.tokens = tokens;
    settings.tryChangesWith(this::checkChange);
  }

  boolean wantsSync() {
    return settings.get(REPLICATION_MODE) == ReplicationMode.SYNC;
  }

  void inheritSync() {
    inherited |= !wantsSync();
    settings.set(REPLICATION_MODE, ReplicationMode.SYNC);
  }

  void inheritAsync() {
    settings.set(REPLICATION_MODE, ReplicationMode.ASYNC);
  }

  /** The node has left its shard, and takes along only what it was told itself. */
  void leftShard() {
    if (inherited) {
      inherited = false;
      inheritAsync();
    }
  }

  /** Why the shard cannot become synchronous, or empty. */
  String refusal() {
    return replication.replicas().stream()
        .filter(replica -> replica.keepsACopy() && !replica.knowsSyncMode())
        .map(
            replica ->
                "the replica " + replica.endpoint() + " is another server, or an older Baton")
        .findFirst()
        .orElseGet(elector::refusal);
  }

  private void checkChange(Settings changed, Set<Directive<?>> named) {
    ReplicationMode mode = changed.get(REPLICATION_MODE);
    if (!named.contains(REPLICATION_MODE) || mode == settings.get(REPLICATION_MODE)) {
      return;
    }
    String refusal =
        switch (mode) {
          case SYNC -> tokens.isOn() ? "" : refusal();
          case ASYNC ->
              tokens.isOn() && !elector.leads()
                  ? "the shard is synchronous; send this to its primary"
                  : "";
        };
    if (!refusal.isEmpty()) {
      throw new ConfigException(
          "CONFIG SET failed (possibly related to argument 'replication-mode') - " + refusal);
    }
  }
}
