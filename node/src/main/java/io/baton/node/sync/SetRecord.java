package io.baton.node.sync;

import io.baton.cluster.model.SafetyRule;
import io.baton.protocol.peer.InSyncSet;
import io.baton.protocol.peer.InSyncSet.Member;
import io.baton.runtime.Clock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's dealings with the elector: what it knows of the in-sync set, its one open proposal,
 * and whether it is the set's leader. Only a member may change the set, and every change names the
 * version that it replaces. So whoever has been put out, or overtaken, changes nothing.
 */
final class SetRecord {
  /** How long a node leaves the set alone after it has found that another leads it. */
  private static final long BACK_OFF_MILLIS = 2000;

  /** The primary's stream brings a new set well within this time. */
  private static final long HINT_MILLIS = 1000;

  private static final long NEVER = Long.MAX_VALUE / 2;

  private final Clock clock;
  private final SyncElector elector;
  private final Tokens tokens;
  private final Predicate<SafetyRule> keeps;
  private @Nullable InSyncSet known;
  private boolean proposing;
  private boolean changing;

  /** A change was proposed, and the elector has not answered this node since. */
  private boolean inDoubt;

  private boolean leader;
  private long quietUntilMillis = Long.MIN_VALUE;
  private long hintedMillis = NEVER;

  /** The last hint that was looked into. */
  private InSyncSet checkedHint = InSyncSet.NONE;

  SetRecord(Clock clock, SyncElector elector, Tokens tokens, Predicate<SafetyRule> keeps) {
    this.clock = clock;
    this.elector = elector;
    this.tokens = tokens;
    this.keeps = keeps;
  }

  /** Null until the elector or a primary has said. */
  @Nullable InSyncSet known() {
    return known;
  }

  boolean isProposing() {
    return proposing;
  }

  /** Whether the last set is this node's own, made in its present role or for its next. */
  boolean isLeader() {
    return leader;
  }

  boolean isInDoubt() {
    return inDoubt;
  }

  boolean isMember() {
    return known != null && known.members().stream().anyMatch(tokens::covers);
  }

  boolean mayPropose() {
    return clock.millis() >= quietUntilMillis;
  }

  boolean hasNewHint() {
    InSyncSet hint = elector.hint();
    return !hint.equals(checkedHint) && hint.version() > (known == null ? 0 : known.version());
  }

  /** Whether the elector speaks of a set that nobody has told this node of. */
  boolean isOutdated() {
    hintedMillis = hasNewHint() || known == null ? Math.min(hintedMillis, clock.millis()) : NEVER;
    return clock.millis() - hintedMillis >= HINT_MILLIS;
  }

  InSyncSet question() {
    checkedHint = elector.hint();
    return InSyncSet.question(tokens.current());
  }

  /**
   * The set with this member as its leader.
   *
   * @param replaces whether the leader so far is left out
   */
  InSyncSet claim(InSyncSet set, boolean replaces) {
    boolean durable =
        set.members().stream().anyMatch(member -> tokens.covers(member) && member.durable());
    Stream<Member> others =
        set.members().stream()
            .filter(member -> !tokens.owns(member.token()))
            .filter(member -> !(replaces && member.token().equals(set.leader())));
    return set.next(
        tokens.current(),
        Stream.concat(Stream.of(new Member(tokens.current(), durable)), others).toList());
  }

  /** The listener hears whether the proposal took effect. */
  void propose(InSyncSet proposal, Consumer<Boolean> onOutcome) {
    proposing = true;
    changing = proposal.version() > 0;
    inDoubt |= changing;
    elector.propose(
        proposal,
        outcome -> {
          proposing = false;
          inDoubt = false;
          boolean taken = proposal.version() > 0 && outcome.equals(proposal);
          boolean rivalled =
              known != null
                  && !outcome.leader().equals(known.leader())
                  && !tokens.owns(outcome.leader());
          leader = taken ? outcome.isOn() : leader && outcome.equals(known);
          learn(outcome);
          if (outcome.isOn()
              && (rivalled || !isMember())
              && keeps.test(SafetyRule.ONLY_RECORDED_MEMBERS_LEAD)) {
            quietUntilMillis = clock.millis() + BACK_OFF_MILLIS;
          }
          onOutcome.accept(taken);
        });
  }

  /** Takes a set that has been on record. */
  void learn(InSyncSet set) {
    if (known == null || set.version() > known.version()) {
      known = set;
      if (set.members().stream().anyMatch(member -> member.token().equals(tokens.current()))) {
        tokens.forgetFormer();
      }
    }
  }

  /** Stops asking for a change. It may still take effect. */
  void withdrawChange() {
    if (changing) {
      withdraw();
    }
  }

  private void withdraw() {
    if (proposing) {
      proposing = false;
      elector.withdraw();
    }
  }

  /** Says that the node's role or token has changed. */
  void resign() {
    withdraw();
    leader = false;
    quietUntilMillis = Long.MIN_VALUE;
  }

  void forget() {
    resign();
    known = null;
    inDoubt = false;
  }
}
