package io.baton.cluster.membership;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Message.Heartbeat;
import io.baton.cluster.wire.Message.Kind;
import io.baton.cluster.wire.Message.Update;
import io.baton.cluster.wire.Packet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose message this is, and hands each part of it to the rules that it concerns. Only
 * members are believed. Any other node that {@code BusAdmission} lets through gets a PONG, and a
 * call back if it asked to meet.
 */
final class Inbox {
  private final Topology topology;
  private final Ownership ownership;
  private final Epochs epochs;
  private final Roster roster;
  private final Presence presence;
  private final Gossip gossip;
  private final FailureDetector failures;
  private final Handshakes handshakes;
  private final Composer composer;
  private final Shards shards;
  private final Bus.Listener listener;
  private final Runnable tendLinksSoon;

  Inbox(
      Topology topology,
      Ownership ownership,
      Epochs epochs,
      Roster roster,
      Presence presence,
      Gossip gossip,
      FailureDetector failures,
      Handshakes handshakes,
      Composer composer,
      Shards shards,
      Bus.Listener listener,
      Runnable tendLinksSoon) {
    this.topology = topology;
    this.ownership = ownership;
    this.epochs = epochs;
    this.roster = roster;
    this.presence = presence;
    this.gossip = gossip;
    this.failures = failures;
    this.handshakes = handshakes;
    this.composer = composer;
    this.shards = shards;
    this.listener = listener;
    this.tendLinksSoon = tendLinksSoon;
  }

  void received(BusLink link, Packet packet) {
    if (packet instanceof Message message) {
      receive(link, message);
      return;
    }
    Member sender = peerOf(link);
    if (sender != null) {
      failures.heardFrom(sender);
      listener.packet(link, sender, packet);
    }
  }

  private @Nullable Member peerOf(BusLink link) {
    NodeId id = link.peer();
    return id == null ? null : topology.member(id);
  }

  private void receive(BusLink link, Message message) {
    Member sender = identify(link, message);
    if (!link.isOpen()) {
      return;
    }
    if (sender != null) {
      failures.heardFrom(sender);
      topology.observeEpoch(message.header().currentEpoch());
    }
    switch (message) {
      case Heartbeat heartbeat -> {
        if (sender != null) {
          believe(link, sender, heartbeat);
        }
        if (heartbeat.kind() != Kind.PONG) {
          answer(link, sender, heartbeat);
        } else if (sender != null && link.isDialled()) {
          sender.contact.answered();
          roster.answeredBy(sender);
          failures.answeredBy(sender);
        }
        if (sender != null) {
          listener.heartbeat(sender, heartbeat.header());
        }
      }
      case Message.Fail fail -> {
        if (sender != null) {
          failures.hear(sender, fail);
        }
      }
      case Message.Notice notice -> {
        if (sender != null) {
          listener.notice(sender, notice);
        }
      }
      case Update update -> {
        if (sender != null) {
          believe(update);
        }
      }
    }
  }

  /** The other member that sent the message, if any. Closes a link that led to the wrong node. */
  private @Nullable Member identify(BusLink link, Message message) {
    NodeId id = message.header().sender();
    if (!link.isDialled()) {
      return id.equals(topology.myself().id()) ? null : topology.member(id);
    }
    NodeId expectedId = link.expected();
    if (expectedId == null) {
      return message instanceof Heartbeat ? handshakes.complete(link, message.header()) : null;
    }
    Member expected = topology.member(expectedId);
    if (expected != null && !expected.id().equals(id)) {
      reachedInstead(link, id);
    }
    return expected;
  }

  /** Closes a link that was dialled to reach one member, and led to another node. */
  void reachedInstead(BusLink link, NodeId other) {
    Member expected = peerOf(link);
    if (expected == null || link.isByName()) {
      link.close();
    } else {
      roster.loseAddress(expected, other);
    }
  }

  private void believe(BusLink link, Member sender, Heartbeat heartbeat) {
    Message.Header header = heartbeat.header();
    sender.heard = true;
    sender.signals = header.signals();
    sender.contact.baton = header.baton();
    sender.contact.capabilities = heartbeat.capabilities();
    roster.hearProfile(sender, heartbeat.profile());
    sender.replicationOffset = header.replicationOffset();
    if (!link.isDialled() && heartbeat.kind() != Kind.PONG) {
      roster.relocate(sender, link.addressOf(header));
      calledBy(sender.contact, heartbeat.kind());
    }
    NodeId formerPrimary = sender.primaryId;
    Claim formerClaim = sender.claim;
    boolean wasPrimary = sender.primary;
    NodeId formerShard = sender.shardId;
    roster.hearRole(sender, heartbeat);
    if (header.primaryId() == null) {
      shards.hearFirstHand(
          sender, header.claim(), !wasPrimary || !formerShard.equals(sender.shardId));
      Member successor = shards.successorOf(sender);
      // These go ahead of the PONG, so an outdated node is corrected before it counts the answer.
      for (Member subject :
          successor == null
              ? ownership.correctionsFor(sender, header.claim())
              : List.of(successor)) {
        link.send(composer.update(subject));
      }
      epochs.settleCollisionWith(sender);
    } else if (sender.primary) {
      link.send(composer.update(sender)); // It may have lost its promotion in a crash.
    }
    boolean changedWithinEpoch =
        sender.claim.epoch() == formerClaim.epoch()
            && !(sender.claim.equals(formerClaim)
                && Objects.equals(sender.primaryId, formerPrimary));
    if (changedWithinEpoch && heartbeat.kind() == Kind.PONG) {
      // A newer heartbeat may have overtaken this PONG on the other link. Ping again to be sure.
      sender.contact.pingWanted = true;
      tendLinksSoon.run();
    }
    heartbeat.bans().forEach(roster::forget);
    for (Message.GossipEntry entry : heartbeat.gossip()) {
      gossip.hear(sender.contact, entry);
      if (link.isProved()) {
        gossip.hearFromAuthenticated(entry);
      }
      failures.hear(sender, entry);
    }
    sender.contact.pingWanted |=
        heartbeat.kind() != Kind.PONG && sender.contact.isIdle() && failures.mayRecover(sender);
  }

  private void calledBy(Contact contact, Kind kind) {
    contact.knowsMe = true;
    contact.mustMeet = false;
    // It goes on asking to meet until it is pinged.
    contact.pingWanted |= kind == Kind.MEET;
    if (kind == Kind.MEET || !contact.isOpen()) {
      contact.skipBackOff();
      tendLinksSoon.run();
    }
  }

  private void believe(Update update) {
    Member subject = topology.member(update.subject());
    if (subject != null && subject.isMyself()) {
      listener.claimOnRecord(update.claim());
      epochs.recover(update.claim().epoch());
    } else if (subject != null) {
      shards.hearSecondHand(subject, update.claim());
    }
  }

  private void answer(BusLink link, @Nullable Member sender, Heartbeat ping) {
    NodeId id = ping.header().sender();
    boolean meeting = ping.kind() == Kind.MEET;
    if (link.isOpen() && (meeting || sender != null)) {
      presence.calledOn(link, meeting);
    }
    if (meeting && topology.member(id) == null && !roster.isBanned(id)) {
      handshakes.begin(link.addressOf(ping.header()), /* initiator= */ false);
      tendLinksSoon.run();
    }
    link.send(composer.heartbeat(Kind.PONG, sender == null ? null : sender.contact));
  }
}
