package io.baton.protocol.peer;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
 * @param dataEpoch the epoch of its data as far as it can tell, which is lower if it has restarted
 *     from an older file
 * @param streams the latest replication streams that it knows of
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
    List<StreamEpoch> streams,
    boolean caughtUp,
    boolean adopted,
    long failoverTimeoutMillis,
    long leaseOffer,
    long leaseLeftMillis,
    long fenceEpoch,
    List<Endpoint> others,
    Sync sync) {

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

  /**
   * A node's place in synchronous mode.
   *
   * @param version that of the latest in-sync set that it knows
   * @param isLeader whether that set says that it is to lead
   */
  public record Sync(boolean isOn, long version, boolean isLeader) {}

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
              fields.containsKey("streams") ? streams(field.apply("streams")) : List.of(),
              newer.applyAsLong("caught-up", field.apply("offset").asLong()) > 0,
              newer.applyAsLong("adopted", 0L) > 0,
              newer.applyAsLong("failover-timeout-ms", DEFAULT_FAILOVER_TIMEOUT_MILLIS),
              newer.applyAsLong("lease-offer", NO_OFFER),
              newer.applyAsLong("lease-left-ms", 0L),
              newer.applyAsLong("fence-epoch", 0L),
              fields.containsKey("others") ? addresses(field.apply("others")) : List.of(),
              new Sync(
                  newer.applyAsLong("sync", 0L) > 0,
                  newer.applyAsLong("sync-version", 0L),
                  newer.applyAsLong("sync-leader", 0L) > 0)));
    } catch (IllegalStateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Whether anything but an operator's order may make it the primary. */
  public boolean isCandidate() {
    return priority > 0 || role != Role.FOLLOWING;
  }

  /**
   * A node learns its primary's epoch late, and knows none from before it joined. So what any
   * member knows of its stream counts, and failing that, the best guess of those that have the
   * stream.
   */
  public long dataEpochAmong(Collection<GroupStatus> members) {
    List<StreamEpoch> known = members.stream().flatMap(member -> member.streams.stream()).toList();
    return StreamEpoch.epochAt(history, offset, known)
        .orElseGet(
            () ->
                members.stream()
                    .filter(member -> member.history.equals(history))
                    .mapToLong(GroupStatus::dataEpoch)
                    .reduce(dataEpoch, Math::max));
  }

  /** The stream that a primary writes. One of release 0.1 does not say where that began. */
  public StreamEpoch leadersStream() {
    return streams.stream()
        .filter(stream -> stream.id().equals(history))
        .reduce(new StreamEpoch(history, epoch, "", -1), StreamEpoch::merge);
  }

  public boolean knowsLeases() {
    return leaseOffer != NO_OFFER;
  }

  public void writeTo(RespWriter reply) {
    reply.map(20);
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
    reply.array(streams.size());
    streams.forEach(stream -> reply.bulk(stream.toString()));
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
    reply.bulk("sync");
    reply.integer(sync.isOn ? 1 : 0);
    reply.bulk("sync-version");
    reply.integer(sync.version);
    reply.bulk("sync-leader");
    reply.integer(sync.isLeader ? 1 : 0);
  }

  private static List<StreamEpoch> streams(Reply list) {
    return list.asList().stream().map(word -> StreamEpoch.parse(word.asText())).toList();
  }

  private static List<Endpoint> addresses(Reply list) {
    return list.asList().stream()
        .flatMap(word -> Endpoint.tryParse(word.asText()).stream())
        .toList();
  }
}
