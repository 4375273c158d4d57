package io.baton.cluster.membership;

import io.baton.cluster.membership.Health.State;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.Message;
import io.baton.runtime.Clock;
import java.util.function.Consumer;
import org.slf4j.Logger;

/**
 * Decides which members have failed, by Valkey's rules.
 *
 * <p>A member that owes an answer and is silent for the node timeout is <i>suspected</i>, which
 * gossip passes on as a report. A node that suspects it, and has reports from most primaries with
 * slots, declares it <i>failed</i> and tells everybody.
 */
final class FailureDetector {
  /**
   * A longer gap between ticks means that this node was paused, which must not count against
   * others.
   */
  private static final long LONGEST_TICK_MILLIS = 2 * Bus.TICK_MILLIS;

  /** Node timeouts for which a report counts, and for which replicas may replace a primary. */
  private static final int GRACE_TIMEOUTS = 2;

  /** How many primaries hear of a suspicion at once, beside the suspect's replicas. */
  private static final int COLLECTORS = 3;

  private final Topology topology;
  private final Roster roster;
  private final ClusterHost host;
  private final Clock clock;
  private final Logger log;
  private final Composer composer;
  private final Consumer<Member> onFailure;
  private long tickedAt;

  FailureDetector(
      Topology topology,
      Roster roster,
      Composer composer,
      ClusterHost host,
      Clock clock,
      Logger log,
      Consumer<Member> onFailure) {
    this.topology = topology;
    this.roster = roster;
    this.composer = composer;
    this.host = host;
    this.clock = clock;
    this.log = log;
    this.onFailure = onFailure;
    tickedAt = clock.millis();
  }

  void tick() {
    long now = clock.millis();
    long step = Math.min(now - tickedAt, LONGEST_TICK_MILLIS);
    long timeout = host.nodeTimeoutMillis();
    tickedAt = now;
    for (Member member : topology.members()) {
      if (!member.isMyself() && member.health.state == State.ALIVE) {
        member.health.silentMillis +=
            member.address.isKnown() ? Math.min(step, member.contact.silentMillis(now)) : step;
        if (member.health.silentMillis > timeout) {
          suspect(member);
        }
      }
    }
  }

  /** Any message shows that its sender runs, but only an answer clears it. */
  void heardFrom(Member member) {
    member.health.silentMillis = 0;
    member.contact.heard();
  }

  void answeredBy(Member member) {
    if (mayRecover(member)) {
      log.info("Node {} answers again", member);
      topology.setHealth(member, State.ALIVE);
      roster.announce(member);
    }
  }

  /** Whether an answer would clear it. A failed primary's replicas get time to take over. */
  boolean mayRecover(Member member) {
    return member.isSuspected()
        || (member.isFailed() && (!member.isVoter() || member.health.failedAt < graceStart()));
  }

  void hear(Member reporter, Message.GossipEntry entry) {
    Member subject = topology.member(entry.id());
    if (subject == null || subject.isMyself()) {
      return;
    }
    if (entry.failing() && reporter.isVoter()) {
      subject.health.report(reporter.id(), clock.millis());
      failIfAgreed(subject);
    } else {
      subject.health.withdrawReport(reporter.id());
    }
  }

  void hear(Member sender, Message.Fail fail) {
    Member subject = topology.member(fail.subject());
    if (subject != null && !subject.isMyself() && !subject.isFailed()) {
      log.warn("Node {} has failed, says {}", subject, sender);
      fail(subject);
    }
  }

  /** How many other primaries with slots have lately reported a member as failing. */
  int countReports(Member subject) {
    int count = 0;
    for (NodeId id : subject.health.reportersSince(graceStart())) {
      Member reporter = topology.member(id);
      count += reporter != null && reporter.isVoter() ? 1 : 0;
    }
    return count;
  }

  private void suspect(Member member) {
    log.info("Node {} has not answered for {} ms", member, member.health.silentMillis);
    topology.setHealth(member, State.SUSPECTED);
    failIfAgreed(member);
    if (member.isSuspected() && topology.myself().isVoter()) {
      reportAtOnce(member);
    }
  }

  /**
   * Regular pings would take up to half the node timeout to gather a majority. Every primary picks
   * the same few listeners, so those gather it at once, and at a cost linear in the cluster's size.
   */
  private void reportAtOnce(Member suspect) {
    int collectors = 0;
    for (Member member : topology.members()) {
      if (member.isMyself() || member.contact.isConnected()) {
        boolean collects = member.isVoter() && !member.isFailing() && collectors++ < COLLECTORS;
        member.contact.pingWanted |= collects || suspect.id().equals(member.primaryId);
      }
    }
  }

  private void failIfAgreed(Member subject) {
    if (!subject.isSuspected()) {
      return;
    }
    int votes = countReports(subject) + (topology.myself().isVoter() ? 1 : 0);
    if (votes > topology.voters() / 2) {
      log.warn("Node {} has failed: {} primaries cannot reach it", subject, votes);
      Message.Fail fail = composer.fail(subject);
      topology.members().forEach(member -> member.contact.send(fail));
      fail(subject);
    }
  }

  private void fail(Member member) {
    member.health.failedAt = clock.millis();
    topology.setHealth(member, State.FAILED);
    onFailure.accept(member);
  }

  private long graceStart() {
    return clock.millis() - GRACE_TIMEOUTS * host.nodeTimeoutMillis();
  }
}
