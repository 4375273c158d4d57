package io.baton.store.stream;

import static io.baton.store.stream.StreamGroups.UNKNOWN;

import io.baton.store.stream.StreamGroups.Group;
import org.jspecify.annotations.Nullable;

/**
 * Tells how many entries a stream had been given up to some ID. Entries do not store that, so it is
 * unknown wherever deleted entries may lie in between.
 */
public record StreamProgress(
    long size, long added, StreamId first, StreamId last, StreamId maxDeleted) {
  public static StreamProgress of(StreamValue stream) {
    return new StreamProgress(
        stream.size(),
        stream.entriesAdded(),
        stream.firstId(),
        stream.lastId(),
        stream.maxDeletedId());
  }

  public long addedUpTo(StreamId id) {
    if (added == 0 || (size == 0 && !id.isAfter(last))) {
      return added;
    }
    if (!id.equals(StreamId.ZERO) && maxDeleted.isAfter(id)) {
      return UNKNOWN;
    }
    if (id.equals(last)) {
      return added;
    }
    if (id.isAfter(first) || (hasDeleted() && !first.isAfter(maxDeleted))) {
      return UNKNOWN;
    }
    return added - size + (id.equals(first) ? 1 : 0);
  }

  /** What a group that is at an ID, with this count, has read once it has the next entry. */
  public long readAfter(StreamId at, long read, StreamId next) {
    if (canCountOn(at, read) && !first.isAfter(at)) {
      return read + 1;
    }
    return added == 0 ? read : addedUpTo(next);
  }

  /** How many entries a group has still to read, if that is known. */
  public @Nullable Long lagOf(Group group) {
    if (added == 0) {
      return 0L;
    }
    long read =
        canCountOn(group.lastId(), group.entriesRead())
            ? group.entriesRead()
            : addedUpTo(group.lastId());
    return read == UNKNOWN ? null : Long.valueOf(added - read);
  }

  private boolean canCountOn(StreamId at, long read) {
    return read != UNKNOWN && (size == 0 || !hasDeleted() || at.isAfter(maxDeleted));
  }

  private boolean hasDeleted() {
    return !maxDeleted.equals(StreamId.ZERO);
  }
}
