package io.baton.cluster.pubsub;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.link.BusSecurity;
import io.baton.cluster.link.Links;
import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.membership.Memberships;
import io.baton.cluster.wire.Buckets;
import io.baton.runtime.Endpoint;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

class InterestsTest {
  @Test
  void aNewPublisherMustConfirmWhatIsAddedLaterInTheSameTurn() {
    FakeNetwork net = new FakeNetwork(1);
    FakeNetwork.Node node = net.add();
    Links links =
        new Links(
            Memberships.peersOf(node.topology()),
            node::dial,
            net,
            NOPLogger.NOP_LOGGER,
            BusSecurity.OPEN,
            null);
    BusLink old = links.dial(new Endpoint(node.ip, FakeNetwork.BUS_PORT), null, false);
    BusLink newcomer = links.dial(new Endpoint(node.ip, FakeNetwork.BUS_PORT), null, false);
    Interests interests = new Interests(net, net);

    interests.publishedOn(old);
    interests.add(bytes("before"), false);
    interests.publishedOn(newcomer);
    interests.add(bytes("after"), false);
    old.close();

    assertThat(interests.areKnown()).isFalse();
  }

  @Test
  void aPatternsBucketTakesInEveryChannelThatStartsAsItDoes() {
    Random random = new Random(1);
    for (int i = 0; i < 1000; i++) {
      String channel = Long.toHexString(random.nextLong()).repeat(random.nextInt(5));
      String prefix = channel.substring(0, random.nextInt(channel.length() + 1));
      BitSet buckets = new BitSet();
      buckets.set(Buckets.ofPattern(bytes(prefix + "*?[\\".charAt(i % 4) + "x")));

      assertThat(Buckets.hasPatternFor(buckets, bytes(channel))).isTrue();
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(US_ASCII);
  }
}
