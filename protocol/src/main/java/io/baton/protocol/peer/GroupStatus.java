package io.baton.protocol.peer;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;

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
 * @param dataEpoch the epoch of its data, which is lower if it has restarted from an older file
 * @param streamEpochs the epoch of each recent replication ID that it knows
 * @param caughtUp whether it has, since it started, had all that a primary had
 * @param adopted whether it knows that a controller looks after the group
 * @param failoverTimeoutMillis how long its primary must be silent before it is replaced
 * @param leaseOffer the time on its own clock until which it asks to be allowed to lead
 * @param leaseLeftMillis how much longer it is allowed to lead now
 * @param fenceEpoch the epoch of an election that it has agreed to, or 0
 * @param others the other members that it knows
 */
public record GroupStatus(
    String runId,
    String group,
    long epoch,
    Role role,
    String history,
    long offset,
    int priority,
    long leaderSilenceMillis,
    long dataEpoch,
    Map<String, Long> streamEpochs,
    boolean caughtUp,
    boolean adopted,
    long failoverTimeoutMillis,
    long leaseOffer,
    long leaseLeftMillis,
    long fenceEpoch,
    List<Endpoint> others) {
  public static final long DEFAULT_FAILOVER_TIMEOUT_MILLIS = 5000;

  /** The offer of a node of release 0.1, which has no leases and is still to be upgraded. */
  private static final long NO_OFFER = Long.MIN_VALUE;

  /** Of two nodes with the same data, the earlier role is the better successor. */
  public enum Role {
    /** A primary, or one whose switchover is not yet confirmed. */
    LEADING,
    /** A primary that does not know yet whether it was replaced, as after a restart. */
    WAITING,
    FOLLOWING
  }

  /** Chooses among nodes with the same data. */
  public static final Comparator<GroupStatus> PREFERRED_FIRST =
      Comparator.comparing(GroupStatus::role)
          .thenComparingLong(status -> -status.epoch)
          .thenComparingInt(GroupStatus::priority)
          .thenComparing(GroupStatus::runId);

  /** Orders members by their data. Offsets compare only within one epoch. */
  public static Comparator<GroupStatus> mostDataFirst(Collection<GroupStatus> members) {
    return Comparator.comparingLong((GroupStatus status) -> status.dataEpochAmong(members))
        .thenComparingLong(GroupStatus::offset)
        .reversed();
  }

  /** Empty for an error, or for anything else that is not a status. */
  public static Optional<GroupStatus> of(Reply reply) {
    try {
      Map<String, Reply> fields = reply.asMap();
      Function<String, Reply> field = name -> fields.getOrDefault(name, new Reply.Nil());
      ToLongBiFunction<String, Long> newer =
          (name, absent) -> fields.containsKey(name) ? field.apply(name).asLong() : absent;
      return Optional.of(
          new GroupStatus(
              field.apply("run-id").asText(),
              field.apply("group").asText(),
              field.apply("epoch").asLong(),
              Role.valueOf(field.apply("role").asText().toUpperCase(Locale.ROOT)),
              field.apply("history").asText(),
              field.apply("offset").asLong(),
              (int) field.apply("priority").asLong(),
              field.apply("leader-silence-ms").asLong(),
              newer.applyAsLong("data-epoch", field.apply("epoch").asLong()),
              fields.containsKey("streams") ? epochs(field.apply("streams")) : Map.of(),
              newer.applyAsLong("caught-up", field.apply("offset").asLong()) > 0,
              newer.applyAsLong("adopted", 0L) > 0,
              newer.applyAsLong("failover-timeout-ms", DEFAULT_FAILOVER_TIMEOUT_MILLIS),
              newer.applyAsLong("lease-offer", NO_OFFER),
              newer.applyAsLong("lease-left-ms", 0L),
              newer.applyAsLong("fence-epoch", 0L),
              fields.containsKey("others") ? addresses(field.apply("others")) : List.of()));
    } catch (IllegalStateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Whether anything but an operator's order may make it the primary. */
  public boolean isCandidate() {
    return priority > 0 || role != Role.FOLLOWING;
  }

  /** A replica learns its primary's epoch late, so any member with the same stream may tell it. */
  public long dataEpochAmong(Collection<GroupStatus> members) {
    return members.stream()
        .filter(member -> member.history.equals(history))
        .mapToLong(member -> member.dataEpochToldBy(members))
        .reduce(dataEpochToldBy(members), Math::max);
  }

  public boolean knowsLeases() {
    return leaseOffer != NO_OFFER;
  }

  public void writeTo(RespWriter reply) {
    reply.map(17);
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
    reply.bulk("data-epoch");
    reply.integer(dataEpoch);
    reply.bulk("streams");
    reply.map(streamEpochs.size());
    streamEpochs.forEach((id, itsEpoch) -> {
      reply.bulk(id);
      reply.integer(itsEpoch);
    });
    reply.bulk("caught-up");
    reply.integer(caughtUp ? 1 : 0);
    reply.bulk("adopted");
    reply.integer(adopted ? 1 : 0);
    reply.bulk("failover-timeout-ms");
    reply.integer(failoverTimeoutMillis);
    reply.bulk("lease-offer");
    reply.integer(leaseOffer);
    reply.bulk("lease-left-ms");
    reply.integer(leaseLeftMillis);
    reply.bulk("fence-epoch");
    reply.integer(fenceEpoch);
    reply.bulk("others");
    reply.array(others.size());
    others.forEach(other -> reply.bulk(other.toString()));
  }

  /** A node can only guess the epoch of a stream that it had before it joined the group. */
  private long dataEpochToldBy(Collection<GroupStatus> members) {
    return streamEpochs.containsKey(history)
        ? dataEpoch
        : members.stream()
            .map(member -> member.streamEpochs.get(history))
            .filter(Objects::nonNull)
            .max(Long::compare)
            .orElse(dataEpoch);
  }

  private static Map<String, Long> epochs(Reply map) {
    Map<String, Long> epochs = new LinkedHashMap<>();
    map.asMap().forEach((id, epoch) -> epochs.put(id, epoch.asLong()));
    return epochs;
  }

  private static List<Endpoint> addresses(Reply list) {
    return list.asList().stream()
        .flatMap(word -> Endpoint.tryParse(word.asText()).stream())
        .toList();
  }
}
