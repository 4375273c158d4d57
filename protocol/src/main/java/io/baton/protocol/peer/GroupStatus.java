package io.baton.protocol.peer;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The reply to GROUP STATUS: what a standalone node says of itself to the other members of its
 * group, and to the controller.
 *
 * @param runId changes whenever the process starts
 * @param group empty if it is in none
 * @param epoch counts the group's changes of primary, as far as this node has taken part in them
 * @param history the name of its replication stream
 * @param priority its replica-priority
 * @param leaderSilenceMillis how long ago it last heard from a primary of its group
 */
public record GroupStatus(
    String runId,
    String group,
    long epoch,
    Role role,
    String history,
    long offset,
    int priority,
    long leaderSilenceMillis) {

  /** Of two nodes with the same data, the earlier role is the better successor. */
  public enum Role {
    /** A primary, or one whose switchover is not yet confirmed. */
    LEADING,
    /** A primary that has restarted, and does not know yet whether it was replaced. */
    WAITING,
    FOLLOWING
  }

  /** Most advanced first. Offsets compare only within one epoch. */
  public static final Comparator<GroupStatus> BEST_FIRST =
      Comparator.comparingLong((GroupStatus status) -> -status.epoch)
          .thenComparingLong(status -> -status.offset)
          .thenComparing(GroupStatus::role)
          .thenComparingInt(GroupStatus::priority)
          .thenComparing(GroupStatus::runId);

  /** Empty for an error, or for anything else that is not a status. */
  public static Optional<GroupStatus> of(Reply reply) {
    try {
      Map<String, Reply> fields = reply.asMap();
      Function<String, Reply> field = name -> fields.getOrDefault(name, new Reply.Nil());
      return Optional.of(
          new GroupStatus(
              field.apply("run-id").asText(),
              field.apply("group").asText(),
              field.apply("epoch").asLong(),
              Role.valueOf(field.apply("role").asText().toUpperCase(Locale.ROOT)),
              field.apply("history").asText(),
              field.apply("offset").asLong(),
              (int) field.apply("priority").asLong(),
              field.apply("leader-silence-ms").asLong()));
    } catch (IllegalStateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Whether anything but an operator's order may make it the primary. */
  public boolean isCandidate() {
    return priority > 0 || role != Role.FOLLOWING;
  }

  public void writeTo(RespWriter reply) {
    reply.map(8);
    reply.bulk("run-id");
    reply.bulk(runId);
    reply.bulk("group");
    reply.bulk(group);
    reply.bulk("epoch");
    reply.integer(epoch);
    reply.bulk("role");
    reply.bulk(role.name().toLowerCase(Locale.ROOT));
    reply.bulk("history");
    reply.bulk(history);
    reply.bulk("offset");
    reply.integer(offset);
    reply.bulk("priority");
    reply.integer(priority);
    reply.bulk("leader-silence-ms");
    reply.integer(leaderSilenceMillis);
  }
}
