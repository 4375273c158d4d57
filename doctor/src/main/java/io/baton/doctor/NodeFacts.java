package io.baton.doctor;

import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.peer.NodeUsers;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one node said.
 *
 * @param users null if it does not show them
 * @param cluster null for a standalone server
 * @param group null unless it is a standalone Baton node
 * @param slotKeys the number of keys in its fullest slots
 * @param hashTags for its fullest and its hottest slots, the tag that most keys there have
 */
record NodeFacts(
    Endpoint address,
    InfoFields info,
    Map<String, String> settings,
    @Nullable NodeUsers users,
    KeyFacts keyFacts,
    Map<Integer, Long> slotKeys,
    Map<Integer, HashTag> hashTags,
    @Nullable ClusterFacts cluster,
    @Nullable GroupStatus group) {

  /**
   * A node's cluster state, from two samples a moment apart.
   *
   * @param stuckMoves what made no progress between them
   */
  record ClusterFacts(
      TopologyView firstView, TopologyView view, List<StuckMove> stuckMoves, Report.Bus bus) {}

  /**
   * A move without progress: a job of whole slots if it has a name, and otherwise a slot that is
   * open for key-by-key migration.
   */
  record StuckMove(String name, String slots, String state) {}

  boolean isBaton() {
    return isBaton(info);
  }

  static boolean isBaton(InfoFields info) {
    return info.text("server_name").equals("baton");
  }

  long keys() {
    return info.keys();
  }

  DatabaseLayout layout() {
    return DatabaseLayout.of(info);
  }

  /** A whole database that has keys in a slot. */
  Optional<Integer> wholeDatabaseIn(int slot) {
    return info.databases().stream()
        .filter(index -> layout().isWhole(index) && DatabaseLayout.slotOfWhole(index) == slot)
        .findFirst();
  }

  boolean has(String directive, String value) {
    return value.equals(settings.get(directive));
  }
}
