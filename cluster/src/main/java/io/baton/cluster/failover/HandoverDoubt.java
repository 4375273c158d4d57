package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.SlotSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a synchronous primary from counting as a voter beside a successor that was promoted
 * unheard. Among an odd number of voters each could have a majority of its own, and both would
 * record in-sync sets.
 *
 * <p>The doubt is in the cluster file before the successor gets its consent, so it outlasts a
 * restart. It ends when this node steps down, when the successor is known to have dropped its
 * ballot, or when most voters know this node at an epoch that beats that ballot.
 */
final class HandoverDoubt {
  private static final String NOTE = "batonHandover";
  private static final Pattern FORMAT = Pattern.compile("([0-9a-z]{40})@(\\d{1,18})");
  private static final long NEVER = Long.MAX_VALUE;

  private final Bus bus;
  private final Quorum quorum;
  private final Member myself;
  private @Nullable Consent consent;
  private long revokingEpoch;
  private long pollingSince = NEVER;
  private long outbidSince = NEVER;

  /**
   * @param overMillis when the successor is well past its own deadline
   */
  private record Consent(NodeId successor, long highestBallot, long overMillis) {}

  HandoverDoubt(Bus bus, Quorum quorum) {
    this.bus = bus;
    this.quorum = quorum;
    myself = bus.topology().myself();
    Matcher note = FORMAT.matcher(bus.persistence().notes().getOrDefault(NOTE, ""));
    if (note.matches()) {
      remember(new NodeId(note.group(1)), Long.parseLong(note.group(2)));
    }
  }

  boolean isOpen() {
    return consent != null;
  }

  /** Whether this node's own answers must not count towards a majority. */
  boolean excludesMyself() {
    return isOpen() && bus.topology().voters() % 2 == 1;
  }

  void open(Member successor, long highestBallot, Runnable whenSaved) {
    remember(successor.id(), highestBallot);
    if (bus.host().failover().keeps(SafetyRule.HANDOVER_IS_REMEMBERED)) {
      bus.persistence().setNote(NOTE, successor.id() + "@" + highestBallot);
    }
    bus.persistence().save(whenSaved);
  }

  void close() {
    if (isOpen()) {
      consent = null;
      bus.persistence().setNote(NOTE, null);
    }
  }

  /** Whether most voters have answered, also with the successor counted in this node's place. */
  boolean mostHaveAnsweredSince(long time) {
    Member successor = successor();
    return quorum.hasAnsweredSince(time)
        && (successor == null
            || !excludesMyself()
            || quorum.includes(
                voter ->
                    (voter.isMyself() ? successor : voter).contact().answeredPingSentAt() >= time));
  }

  /** Ends a doubt that has outlasted its handover, by the steps of {@link ManualFailover}. */
  void tick() {
    if (consent == null || bus.shards().isDeposed()) {
      return;
    }
    long now = bus.clock().millis();
    if (myself.claim().epoch() > consent.highestBallot) {
      // A ping of this very millisecond may have left before the claim.
      outbidSince = Math.min(outbidSince, now + 1);
      poll(outbidSince, this::close);
    } else if (now >= consent.overMillis) {
      if (pollingSince == NEVER) {
        revokingEpoch = bus.epochs().reserve(consent.highestBallot);
        pollingSince = now + 1;
      }
      poll(pollingSince, () -> bus.ownership().claim(SlotSet.EMPTY, revokingEpoch));
    }
  }

  private void remember(NodeId successor, long highestBallot) {
    long timeoutMillis = bus.host().failover().policy().manualTimeoutMillis();
    consent = new Consent(successor, highestBallot, bus.clock().millis() + 2 * timeoutMillis);
    pollingSince = NEVER;
    outbidSince = NEVER;
  }

  private void poll(long since, Runnable whenAnswered) {
    if (mostHaveAnsweredSince(since)) {
      whenAnswered.run();
      return;
    }
    quorum.pingVoters();
    Member successor = successor();
    if (successor != null) {
      successor.contact().pingSoon();
    }
  }

  /** Null also once an operator has had the cluster forget it. */
  private @Nullable Member successor() {
    return consent == null ? null : bus.topology().member(consent.successor);
  }
}
