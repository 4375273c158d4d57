package io.baton.node.role;

import static io.baton.node.persistence.StateLines.addresses;
import static io.baton.node.persistence.StateLines.join;

import io.baton.node.persistence.StateLines;
import io.baton.runtime.Endpoint;
import java.util.List;

/**
 * What the primary of a plain pair notes, so as to find its data again after a restart.
 *
 * @param streams those that it has written, newest first
 * @param snapshots when its data file was saved, and the next one if that is being written. 0
 *     stands for no file
 */
record PairFile(List<Endpoint> replicas, List<Branch> streams, List<Long> snapshots) {
  static final PairFile NONE = new PairFile(List.of(), List.of(), List.of());

  /** A replication ID, and the offset up to which the primary's data includes that stream. */
  record Branch(String id, long includedOffset) {
    static final long ALL = Long.MAX_VALUE;
    static final long NOTHING = -1;

    private static Branch parse(String word) {
      int colon = word.indexOf(':');
      return new Branch(word.substring(0, colon), Long.parseLong(word.substring(colon + 1)));
    }

    @Override
    public String toString() {
      return id + ":" + includedOffset;
    }
  }

  /** What {@link #text} wrote. */
  record Stored(PairFile content, long modifiedMillis) {
    /** Whether the data file is one that the node wrote, and not one put there since. */
    boolean describes(long snapshotMillis, long fileModifiedMillis) {
      int index = content.snapshots.lastIndexOf(snapshotMillis);
      return index > 0 || (index == 0 && fileModifiedMillis == modifiedMillis);
    }
  }

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException if it is damaged, or of a newer release
   */
  static Stored parse(String text) {
    var fields = new StateLines(text);
    return new Stored(
        new PairFile(
            addresses(fields.words("replicas", ".*")),
            fields.words("streams", "(\\w+:-?\\d{1,19}(\\s+|$))*+").stream()
                .map(Branch::parse)
                .toList(),
            fields.words("snapshots", "(\\d{1,18}(\\s+|$))*+").stream()
                .map(Long::valueOf)
                .toList()),
        Long.parseLong(fields.text("modified", "-?\\d{1,18}")));
  }

  /** Also states when the data file was last modified. */
  String text(long modifiedMillis) {
    return "version=%s\nreplicas=%s\nstreams=%s\nsnapshots=%s\nmodified=%s\n"
        .formatted(
            StateLines.VERSION, join(replicas), join(streams), join(snapshots), modifiedMillis);
  }
}
