package io.baton.cluster.model;

import io.baton.protocol.peer.InSyncSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one node knows of a shard's in-sync set: an acceptor's state in Paxos.
 *
 * @param promised the highest ballot that it has seen. A proposal with a lower one does not count
 * @param accepted the ballot with which the value was proposed
 */
public record RegisterCopy(long promised, long accepted, InSyncSet value) {
  public static final RegisterCopy EMPTY = new RegisterCopy(0, 0, InSyncSet.NONE);

  private static final Pattern TEXT = Pattern.compile("(\\d{1,18})/(\\d{1,18})/(.*)");

  /** Reads what {@link #toString} wrote. */
  public static Optional<RegisterCopy> parse(String text) {
    Matcher fields = TEXT.matcher(text);
    return fields.matches()
        ? InSyncSet.parse(fields.group(3))
            .map(
                value ->
                    new RegisterCopy(
                        Long.parseLong(fields.group(1)), Long.parseLong(fields.group(2)), value))
        : Optional.empty();
  }

  public RegisterCopy merge(RegisterCopy other) {
    RegisterCopy later = other.accepted > accepted ? other : this;
    return new RegisterCopy(Math.max(promised, other.promised), later.accepted, later.value);
  }

  @Override
  public String toString() {
    return promised + "/" + accepted + "/" + value;
  }
}
