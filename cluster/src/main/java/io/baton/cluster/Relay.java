package io.baton.cluster;

import io.baton.cluster.Links.BusLink;
import io.baton.cluster.Packet.Publication;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Carries published messages to the nodes that may have subscribers, and takes theirs. */
final class Relay {
  /** After a gap this long between ticks, a subscriber's node may have stopped waiting for me. */
  private static final long PAUSE_MILLIS = Interests.PATIENCE_MILLIS / 2;

  /** Time to read the interests that arrived during such a pause. */
  private static final long CATCH_UP_MILLIS = 1000;

  private final Topology topology;
  private final Composer composer;
  private final Interests interests;
  private final ClusterHost host;
  private final Clock clock;
  private final Scheduler scheduler;
  private final Set<BusLink> toPump = new LinkedHashSet<>();
  private long awakeAt;
  private long unfilteredUntil = Long.MIN_VALUE;

  Relay(
      Topology topology,
      Composer composer,
      Interests interests,
      ClusterHost host,
      Clock clock,
      Scheduler scheduler) {
    this.topology = topology;
    this.composer = composer;
    this.interests = interests;
    this.host = host;
    this.clock = clock;
    this.scheduler = scheduler;
    awakeAt = clock.millis();
  }

  void tick() {
    noticePause();
    interests.tick();
  }

  void publish(Publication publication) {
    noticePause();
    boolean filtered = awakeAt >= unfilteredUntil;
    byte[] channel = publication.channel();
    int bucket = Buckets.ofChannel(channel);
    Member myPrimary = topology.primaryOf(topology.myself());
    byte[] light = null;
    byte[] full = null;
    for (Member member : topology.members()) {
      BusLink link = member.contact.openLink();
      if (link == null
          || (publication.sharded()
              ? !topology.primaryOf(member).equals(myPrimary)
              : filtered && !wants(link, bucket, channel))) {
        continue;
      }
      if (takesLightHeader(member.contact, link)) {
        light = light != null ? light : LightPackets.write(publication);
        enqueue(link, light);
      } else {
        full = full != null ? full : PacketWriter.write(composer.header(), publication);
        enqueue(link, full);
        link.recognised = member.contact.knowsMe;
      }
    }
  }

  /** Takes a member's packet that is not a {@link Message}. */
  void receive(BusLink link, Member sender, Packet packet) {
    if (packet instanceof Publication publication) {
      if (!publication.sharded() && sender.contact.capabilities.version() > 0) {
        interests.publishedOn(link);
      }
      host.published(publication.sharded(), publication.channel(), publication.payload());
    } else if (packet instanceof Packet.Interest change) {
      BitSet wanted = link.wanted == null ? new BitSet() : link.wanted;
      change.added().forEach(wanted::set);
      change.removed().forEach(wanted::clear);
      link.wanted = wanted;
      if (!change.added().isEmpty()) {
        link.send(new Packet.Confirmation(change.serial()));
      }
    } else if (packet instanceof Packet.Confirmation confirmation) {
      interests.confirmedOn(link, confirmation.serial());
    }
  }

  private static boolean wants(BusLink link, int bucket, byte[] channel) {
    BitSet wanted = link.wanted;
    return wanted == null || wanted.get(bucket) || Buckets.hasPatternFor(wanted, channel);
  }

  /** Valkey closes a link that brings a light header before it knows whose link that is. */
  private static boolean takesLightHeader(Contact contact, BusLink link) {
    return contact.capabilities.lightHeaders() && (contact.baton || link.recognised);
  }

  /** A pipeline of PUBLISH commands costs one write to each link. */
  private void enqueue(BusLink link, byte[] packet) {
    if (toPump.isEmpty()) {
      scheduler.endOfTurn(this::pump);
    }
    toPump.add(link);
    link.enqueue(packet);
  }

  private void pump() {
    List<BusLink> links = List.copyOf(toPump);
    toPump.clear();
    links.forEach(BusLink::drained);
  }

  private void noticePause() {
    long now = clock.millis();
    if (now - awakeAt > PAUSE_MILLIS) {
      unfilteredUntil = now + CATCH_UP_MILLIS;
    }
    awakeAt = now;
  }
}
