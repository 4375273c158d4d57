package io.baton.protocol.peer;

import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * What the members of a group know of one replication stream, by which they date each other's data.
 *
 * @param epoch the last one in which the stream was written
 * @param parent the stream from which it branched off
 * @param branchOffset the last offset that it is known to share with its parent, or -1
 */
public record StreamEpoch(String id, long epoch, String parent, long branchOffset) {
  /** Matches what {@link #toString} writes. */
  public static final Pattern PATTERN = Pattern.compile("\\w+:\\d{1,18}:\\w*:-?\\d{1,18}");

  /**
   * Reads what {@link #toString} wrote.
   *
   * @throws IllegalArgumentException if the word does not match {@link #PATTERN}
   */
  public static StreamEpoch parse(String word) {
    if (!PATTERN.matcher(word).matches()) {
      throw new IllegalArgumentException("not a stream and its epoch: " + word);
    }
    String[] parts = word.split(":", -1);
    return new StreamEpoch(parts[0], Long.parseLong(parts[1]), parts[2], Long.parseLong(parts[3]));
  }

  /**
   * The epoch of the data at an offset of a stream, if any of these tell. A replica takes its new
   * primary's replication ID as soon as it connects, but until it has reached the branch it has
   * only a part of the parent.
   */
  public static OptionalLong epochAt(String id, long offset, Collection<StreamEpoch> known) {
    StreamEpoch stream =
        known.stream().filter(each -> each.id.equals(id)).reduce(StreamEpoch::merge).orElse(null);
    if (stream == null) {
      return known.stream()
          .filter(child -> child.parent.equals(id))
          .mapToLong(StreamEpoch::epochBefore)
          .min();
    }
    if (offset >= stream.branchOffset) {
      return OptionalLong.of(stream.epoch);
    }
    List<StreamEpoch> others = known.stream().filter(each -> !each.id.equals(id)).toList();
    return OptionalLong.of(epochAt(stream.parent, offset, others).orElse(stream.epochBefore()));
  }

  /** Joins two accounts of one stream. A replica that was behind knows too early a branch. */
  public StreamEpoch merge(StreamEpoch other) {
    StreamEpoch closer = other.branchOffset > branchOffset ? other : this;
    return new StreamEpoch(id, Math.max(epoch, other.epoch), closer.parent, closer.branchOffset);
  }

  @Override
  public String toString() {
    return id + ":" + epoch + ":" + parent + ":" + branchOffset;
  }

  private long epochBefore() {
    return Math.max(0, epoch - 1);
  }
}
