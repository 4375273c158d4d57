package io.baton.protocol.peer;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The nodes of a shard that have every acknowledged write, as its elector records them in
 * synchronous mode. A node goes by a token, which it loses along with any of its data.
 *
 * @param version grows by one with each change
 * @param leader the token of the member that made the last change
 * @param members empty while the shard is asynchronous
 */
public record InSyncSet(long version, String leader, List<Member> members) {
  public static final InSyncSet NONE = new InSyncSet(0, "", List.of());
  public static final int MAX_MEMBERS = 65;
  public static final int TOKEN_LENGTH = 16;
  public static final String TOKEN = "[0-9a-f]{" + TOKEN_LENGTH + "}";

  private static final String DURABLE = ":aof";
  private static final Pattern MEMBER = Pattern.compile("(" + TOKEN + ")(" + DURABLE + ")?");
  private static final Pattern TEXT = Pattern.compile("(\\d{1,18})/(" + TOKEN + "|)/([^/]*)");

  /**
   * One node.
   *
   * @param durable whether only what it has synced to its append-only file counts as acknowledged
   */
  public record Member(String token, boolean durable) {
    public static Optional<Member> parse(String text) {
      Matcher fields = MEMBER.matcher(text);
      return fields.matches()
          ? Optional.of(new Member(fields.group(1), fields.group(2) != null))
          : Optional.empty();
    }

    @Override
    public String toString() {
      return durable ? token + DURABLE : token;
    }
  }

  /** Reads what {@link #toString} wrote. */
  public static Optional<InSyncSet> parse(String text) {
    Matcher fields = TEXT.matcher(text);
    if (!fields.matches()) {
      return Optional.empty();
    }
    String list = fields.group(3);
    List<String> words = list.isEmpty() ? List.of() : List.of(list.split(",", MAX_MEMBERS));
    List<Member> members = words.stream().flatMap(word -> Member.parse(word).stream()).toList();
    return members.size() == words.size()
        ? Optional.of(new InSyncSet(Long.parseLong(fields.group(1)), fields.group(2), members))
        : Optional.empty();
  }

  /** A proposal that is never taken, and so only brings the recorded set. */
  public static InSyncSet question(String token) {
    return new InSyncSet(0, token, List.of());
  }

  public boolean isOn() {
    return !members.isEmpty();
  }

  /** The proposal to follow this set with another. */
  public InSyncSet next(String proposer, List<Member> nextMembers) {
    return new InSyncSet(version + 1, proposer, nextMembers);
  }

  /** What is on record after a proposal. One that was made for an earlier set changes nothing. */
  public InSyncSet after(InSyncSet proposal) {
    return proposal.version > version ? proposal : this;
  }

  @Override
  public String toString() {
    return version
        + "/"
        + leader
        + "/"
        + members.stream().map(Member::toString).collect(Collectors.joining(","));
  }
}
