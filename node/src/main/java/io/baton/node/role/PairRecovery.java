package io.baton.node.role;

import static java.util.Objects.requireNonNull;

import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.snapshot.Saver;
import io.baton.node.stream.Position;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The primary of a plain pair stays the primary when it restarts, but has only what it last saved.
 * So while it still counts as loading, it asks its replicas and copies the one with the most, until
 * none has more.
 */
final class PairRecovery {
  private static final long POLL_MILLIS = 10;
  private static final long RETRY_MILLIS = 100;

  /** For how long after the last progress it waits for a replica that fails or is silent. */
  private static final long PATIENCE_MILLIS = 3000;

  private static final long PATIENCE_FOR_LOADING_MILLIS = 60_000;

  private final RoleState state;
  private final PairNotes notes;
  private final Environment environment;
  private final Replication replication;
  private final Saver saver;
  private final RoleHost host;
  private Runnable onLeading = () -> {};
  private long progressMillis;
  private boolean copied;

  PairRecovery(
      RoleState state,
      PairNotes notes,
      Environment environment,
      Replication replication,
      Saver saver,
      RoleHost host) {
    this.state = state;
    this.notes = notes;
    this.environment = environment;
    this.replication = replication;
    this.saver = saver;
    this.host = host;
  }

  /** Starts replication as a primary, and then runs an action. */
  void lead(@Nullable Position loaded, Runnable then) {
    if (notes.replicas().isEmpty()) {
      notes.resumedFrom(loaded);
      state.start(loaded, null);
      then.run();
      return;
    }
    state.start(loaded, PrimaryLink.NOBODY);
    onLeading = then;
    progressMillis = environment.clock().millis();
    askReplicas();
  }

  private void askReplicas() {
    new StatusPoll(
        host.peerDialer(),
        environment.scheduler(),
        notes.replicas(),
        StatusPoll.TIMEOUT_MILLIS,
        (poll, _) -> {
          if (poll.isOver()) {
            decide(poll);
          }
        });
  }

  private void decide(StatusPoll poll) {
    Comparator<GroupStatus> mostFirst =
        Comparator.comparingInt((GroupStatus replica) -> notes.ageOf(replica.history()))
            .thenComparingLong(replica -> -replica.offset());
    Optional<Map.Entry<Endpoint, GroupStatus>> best =
        poll.answers().entrySet().stream()
            .filter(replica -> hasMore(replica.getValue()))
            .min(Map.Entry.comparingByValue(mostFirst));
    if (best.isPresent()) {
      Endpoint source = best.get().getKey();
      environment.log().info("Taking the data back from replica {}, which has more", source);
      environment.host().reached(NodePoint.TAKING_DATA_BACK);
      state.setPrimary(source);
      copy(best.get().getValue().offset());
    } else if (poll.failures().values().stream().anyMatch(this::isWorthWaitingFor)) {
      environment.scheduler().schedule(RETRY_MILLIS, this::askReplicas);
    } else {
      poll.failures().forEach((replica, failure) -> giveUpOn(replica, failure.message()));
      finish();
    }
  }

  /**
   * Offsets compare only within one stream. A replica that has been promoted meanwhile, as by
   * Sentinel, has one that this node never wrote.
   */
  private boolean hasMore(GroupStatus replica) {
    Position mine = replication.position();
    int age = notes.ageOf(replica.history());
    int myAge = mine == null ? -1 : notes.ageOf(mine.replicationId());
    return replica.role() == GroupStatus.Role.FOLLOWING
        && age >= 0
        && (myAge < 0 || age < myAge || (age == myAge && replica.offset() > replication.offset()));
  }

  private boolean isWorthWaitingFor(Reply.Failure failure) {
    long patience =
        failure.code() == ErrorCode.LOADING ? PATIENCE_FOR_LOADING_MILLIS : PATIENCE_MILLIS;
    return !failure.message().equals(Link.REFUSED) && stalledMillis() < patience;
  }

  /** A link that fails is not dialled again, since the replica may have restarted with less. */
  private void copy(long offset) {
    PrimaryLink link = requireNonNull(replication.primary());
    boolean done = replication.hasPrimarysData() && replication.offset() >= offset;
    if (!done && (link.failure().isEmpty() || replication.isLoadingFromDisk())) {
      replication.tick();
      environment.scheduler().schedule(POLL_MILLIS, () -> copy(offset));
      return;
    }
    copied |= link.hasSynced() || replication.offset() >= offset;
    state.setPrimary(PrimaryLink.NOBODY);
    if (done) {
      progressMillis = environment.clock().millis();
      askReplicas();
    } else if (stalledMillis() < PATIENCE_MILLIS) {
      environment.scheduler().schedule(RETRY_MILLIS, this::askReplicas);
    } else {
      giveUpOn(link.endpoint(), link.failure());
      finish();
    }
  }

  private void giveUpOn(Endpoint replica, String cause) {
    environment.log().warn("Starting without replica {}, which may have more: {}", replica, cause);
  }

  private long stalledMillis() {
    return environment.clock().millis() - progressMillis;
  }

  private void finish() {
    notes.resumedFrom(replication.position());
    state.setPrimary(null);
    onLeading.run();
    if (copied && saver.followsReplacedData()) {
      saver.dataReplaced(() -> {}, _ -> {});
    }
  }
}
