package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.RegisterCopy;
import io.baton.cluster.wire.Packet;
import io.baton.protocol.peer.InSyncSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One compare-and-set of a shard's register, as in CASPaxos. Most voters promise a ballot and say
 * what they hold. Then most accept the outcome under that ballot, even if it is what they held.
 */
final class RegisterChange {
  /** A ballot is a round, and random bits that keep proposers apart. */
  private static final int RANDOM_BITS = 28;

  private static final long NONE = -1;

  private final Bus bus;
  private final Registers registers;
  private final NodeId shard;
  private final InSyncSet proposal;
  private final Consumer<InSyncSet> onOutcome;
  private final Map<Member, Packet.Register> answers = new LinkedHashMap<>();
  private long ballot = NONE;
  private long askMillis = Long.MIN_VALUE;
  private int contests;

  /** An answer has counted more voters than this node does. */
  private boolean viewsDiffer;

  /** Null until the ballot is promised. */
  private @Nullable InSyncSet outcome;

  RegisterChange(
      Bus bus,
      Registers registers,
      NodeId shard,
      InSyncSet proposal,
      Consumer<InSyncSet> onOutcome) {
    this.bus = bus;
    this.registers = registers;
    this.shard = shard;
    this.proposal = proposal;
    this.onOutcome = onOutcome;
  }

  void tick() {
    if (!isOutbid() && bus.clock().millis() >= askMillis) {
      if (ballot == NONE) {
        openBallot();
      }
      askVoters();
    }
  }

  void answered(Member voter, Packet.Register answer) {
    RegisterCopy copy = answer.copy();
    if (!answer.shard().equals(shard)
        || copy.promised() != ballot
        || (outcome != null && copy.accepted() != ballot)) {
      return;
    }
    answers.put(voter, answer);
    viewsDiffer |= answer.voters() > bus.topology().voters();
    if (!hasMajority()) {
      return;
    }
    if (outcome != null) {
      registers.ended(shard);
      onOutcome.accept(outcome);
    } else if (!isOutbid()) {
      InSyncSet held = registers.copyOf(shard).value();
      if (held.isOn() || !proposal.isOn() || !isProposerDoubted()) {
        outcome = held.after(proposal);
        registers.merge(shard, new RegisterCopy(ballot, ballot, outcome));
        answers.clear();
        askVoters();
      }
    }
  }

  private void openBallot() {
    long round = (registers.copyOf(shard).promised() >> RANDOM_BITS) + 1;
    ballot = round << RANDOM_BITS | bus.random().nextLong(1L << RANDOM_BITS);
    registers.merge(shard, new RegisterCopy(ballot, 0, InSyncSet.NONE));
  }

  /** Gives way to a rival for a while, which grows so that both get through on slow disks. */
  private boolean isOutbid() {
    if (ballot == NONE || registers.copyOf(shard).promised() == ballot) {
      return false;
    }
    ballot = NONE;
    outcome = null;
    answers.clear();
    askMillis =
        bus.clock().millis() + bus.random().nextLong(Bus.TICK_MILLIS << Math.min(contests++, 5));
    return true;
  }

  /** Also those that have answered, since their doubts may have passed. */
  private void askVoters() {
    askMillis = bus.clock().millis() + Bus.TICK_MILLIS;
    answers.keySet().removeIf(member -> !isAsked(member));
    bus.topology().members().stream()
        .filter(this::isAsked)
        .forEach(voter -> registers.ask(voter, shard));
  }

  private boolean isAsked(Member member) {
    return member.isVoter() || (viewsDiffer && member.isPrimary());
  }

  /** A replica may be about to win an election that knows nothing of synchronous mode. */
  private boolean isProposerDoubted() {
    NodeId myself = bus.topology().myself().id();
    return answers.values().stream().anyMatch(answer -> answer.doubted().contains(myself));
  }

  /**
   * Another node may still count a primary that has just lost its last slot. Most voters of each
   * view have answered if too few primaries of any kind are missing to make half of them.
   */
  private boolean hasMajority() {
    IntSummaryStatistics voters =
        IntStream.concat(
                IntStream.of(bus.topology().voters()),
                answers.values().stream().mapToInt(Packet.Register::voters))
            .summaryStatistics();
    List<Member> sound =
        answers.keySet().stream()
            .filter(
                voter ->
                    answers.values().stream()
                        .noneMatch(answer -> answer.doubted().contains(voter.id())))
            .toList();
    if (sound.stream().filter(Member::isVoter).count() > voters.getMax() / 2) {
      return true;
    }
    List<Member> primaries = bus.topology().members().stream().filter(Member::isPrimary).toList();
    long missing = primaries.stream().filter(primary -> !sound.contains(primary)).count();
    return viewsDiffer && voters.getMax() <= primaries.size() && 2 * missing < voters.getMin();
  }
}
