package io.baton.node.role;

import io.baton.node.persistence.StateLines;
import io.baton.protocol.peer.StreamEpoch;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a node's group file says.
 *
 * @param group empty for a node that is in none
 * @param primary whom it follows, or empty if it leads
 * @param others the other members
 * @param adopted whether a controller may elect another primary
 * @param streams the latest that it knows, newest first. They date the data that a restart loads
 */
record Membership(
    String group,
    long epoch,
    Optional<Endpoint> primary,
    List<Endpoint> others,
    boolean adopted,
    List<StreamEpoch> streams) {
  static final Membership NONE =
      new Membership("", 0, Optional.empty(), List.of(), false, List.of());
  static final int MAX_OTHERS = 64;
  static final Pattern GROUP = Pattern.compile("[\\w-]{1,64}");

  private static final int MAX_STREAMS = 32;

  /**
   * Reads what {@link #text} wrote. The last two lines are missing in a file of release 0.1.
   *
   * @throws IllegalArgumentException if it is damaged, or of a newer release
   */
  static Membership parse(String text) {
    var fields = new StateLines(text);
    List<String> streams =
        fields.has("streams")
            ? fields.words("streams", "(" + StreamEpoch.PATTERN + "(\\s+|$))*+")
            : List.of();
    return new Membership(
        fields.text("group", "(" + GROUP + ")?"),
        Long.parseLong(fields.text("epoch", "\\d{1,18}")),
        StateLines.addresses(fields.words("primary", "\\S*")).stream().findFirst(),
        StateLines.addresses(fields.words("others", ".*")),
        fields.has("adopted") && fields.text("adopted", "(?i)yes|no").equalsIgnoreCase("yes"),
        streams.stream().map(StreamEpoch::parse).toList());
  }

  String text() {
    return """
    version=%s
    group=%s
    epoch=%s
    primary=%s
    others=%s
    adopted=%s
    streams=%s
    """
        .formatted(
            StateLines.VERSION,
            group,
            epoch,
            primary.map(Endpoint::toString).orElse(""),
            StateLines.join(others),
            adopted ? "yes" : "no",
            StateLines.join(streams));
  }

  boolean isMember() {
    return !group.isEmpty();
  }

  /** The epoch of data at this place. An unknown stream is too new for the file, or too old. */
  long epochOf(String id, long offset) {
    boolean newer = streams.isEmpty() || offset >= streams.getFirst().branchOffset();
    return StreamEpoch.epochAt(id, offset, streams).orElse(newer ? epoch : 0);
  }

  Membership in(String newGroup, List<Endpoint> newOthers) {
    return new Membership(newGroup, epoch, primary, newOthers, adopted, streams);
  }

  Membership following(Optional<Endpoint> newPrimary) {
    return new Membership(group, epoch, newPrimary, others, adopted, streams);
  }

  Membership at(long newEpoch) {
    return new Membership(group, newEpoch, primary, others, adopted, streams);
  }

  Membership knowing(StreamEpoch heard) {
    StreamEpoch merged =
        streams.stream()
            .filter(stream -> stream.id().equals(heard.id()))
            .reduce(heard, StreamEpoch::merge);
    List<StreamEpoch> latest =
        Stream.concat(
                Stream.of(merged),
                streams.stream().filter(stream -> !stream.id().equals(heard.id())))
            .limit(MAX_STREAMS)
            .toList();
    return new Membership(group, epoch, primary, others, adopted, latest);
  }

  Membership adopted(boolean now) {
    return new Membership(group, epoch, primary, others, now, streams);
  }
}
