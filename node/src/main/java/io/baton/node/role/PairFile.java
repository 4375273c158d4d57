package io.baton.node.role;

import static io.baton.node.role.Fields.addresses;
import static io.baton.node.role.Fields.join;

import io.baton.runtime.Endpoint;
import java.util.List;

/**
 * What the primary of a plain pair notes, so as to find its data again after a restart.
 *
 * @param histories the IDs of the streams that its replicas may have
 * @param snapshots when its data file was saved, and the next one if that is being written. 0
 *     stands for no file. Any other time shows that an operator has replaced the file
 */
record PairFile(List<Endpoint> replicas, List<String> histories, List<Long> snapshots) {
  static final PairFile NONE = new PairFile(List.of(), List.of(), List.of());

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException if it is damaged, or of a newer release
   */
  static PairFile parse(String text) {
    var fields = new Fields(text);
    return new PairFile(
        addresses(fields.words("replicas", ".*")),
        fields.words("histories", "[\\w\\s]*"),
        fields.words("snapshots", "(\\d{1,18}\\s*)*+").stream().map(Long::valueOf).toList());
  }

  String text() {
    return "version=%s\nreplicas=%s\nhistories=%s\nsnapshots=%s\n"
        .formatted(Fields.VERSION, join(replicas), join(histories), join(snapshots));
  }
}
