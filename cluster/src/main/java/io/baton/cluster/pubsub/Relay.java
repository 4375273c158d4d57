package io.baton.cluster.pubsub;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Composer;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.wire.Buckets;
import io.baton.cluster.wire.Capabilities;
import io.baton.cluster.wire.Packet;
import io.baton.cluster.wire.Packet.Publication;
import io.baton.cluster.wire.PacketWriter;
import io.baton.runtime.Clock;
import io.baton.runtime.Scheduler;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Carries published messages to the nodes that may have subscribers, and takes theirs. */
public final class Relay {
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

  public Relay(Bus bus, Interests interests, Scheduler scheduler) {
    topology = bus.topology();
    composer = bus.composer();
    host = bus.host();
    clock = bus.clock();
    this.interests = interests;

    this.scheduler = scheduler;
    awakeAt = clock.millis();
  }

  public void tick() {
    noticePause();
    interests.tick();
  }

  public void publish(Publication publication) {
    noticePause();
    boolean filtered = awakeAt >= unfilteredUntil;
    int bucket = Buckets.ofChannel(publication.channel());
    Member myPrimary = topology.primaryOf(topology.myself());
    byte[] light = null;
    byte[] full = null;
    for (Member member : topology.members()) {
      BusLink link = member.contact().openLink();
      if (link == null) {
        continue;
      }
      boolean wanted = !filtered || wants(link, bucket, publication);
      if (publication.sharded()
          ? !topology.primaryOf(member).equals(myPrimary)
              && !(wanted && letsShardChannelsRoam(member))
          : !wanted) {
        continue;
      }
      if (takesLightHeader(member, link)) {
        light = light != null ? light : PacketWriter.write(publication);
        enqueue(link, light);
      } else {
        full = full != null ? full : PacketWriter.write(composer.header(), publication);
        enqueue(link, full);
        link.setRecognised(member.contact().knowsMe());
      }
    }
  }

  /** Takes a member's packet that is not a {@code Message}. */
  public void receive(BusLink link, Member sender, Packet packet) {
    if (packet instanceof Publication publication) {
      if (publication.sharded()
          ? !topology.primaryOf(sender).equals(topology.primaryOf(topology.myself()))
              && letsShardChannelsRoam(sender)
          : sender.contact().capabilities().version() > 0) {
        interests.publishedOn(link);
      }
      host.published(publication.sharded(), publication.channel(), publication.payload());
    } else if (packet instanceof Packet.Interest change) {
      link.changeWanted(change);
      if (!change.added().isEmpty()) {
        link.send(new Packet.Confirmation(change.serial()));
      }
    } else if (packet instanceof Packet.Confirmation confirmation) {
      interests.confirmedOn(link, confirmation.serial());
    }
  }

  /**
   * Whether a member sends shard messages to other shards that want them, and says which it wants.
   */
  public static boolean letsShardChannelsRoam(Member member) {
    return member.contact().capabilities().version() >= Capabilities.ROAMING_SHARD_CHANNELS;
  }

  private static boolean wants(BusLink link, int bucket, Publication publication) {
    BitSet wanted = link.wanted();
    return wanted == null
        || wanted.get(bucket)
        || (!publication.sharded() && Buckets.hasPatternFor(wanted, publication.channel()));
  }

  /** Valkey closes a link that brings a light header before it knows whose link that is. */
  private static boolean takesLightHeader(Member member, BusLink link) {
    return member.contact().capabilities().lightHeaders()
        && (member.isBaton() || link.isRecognised());
  }

  /** A pipeline of PUBLISH commands costs one write to each link. */
  private void enqueue(BusLink link, byte[] packet) {
    if (toPump.isEmpty()) {
      scheduler.endOfTurn(this::pump);
    }
    toPump.add(link);
    link.enqueue(packet, host.linkQueueBytes());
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
