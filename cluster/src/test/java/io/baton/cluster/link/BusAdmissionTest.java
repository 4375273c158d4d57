package io.baton.cluster.link;

import static io.baton.cluster.FakeNetwork.BUS_PORT;
import static io.baton.cluster.FakeNetwork.NODE_TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.wire.BusTraffic;
import io.baton.cluster.wire.Capabilities;
import io.baton.cluster.wire.MalformedPacketException;
import io.baton.cluster.wire.Message;
import io.baton.cluster.wire.Packet;
import io.baton.cluster.wire.PacketReader;
import io.baton.cluster.wire.PacketWriter;
import io.baton.cluster.wire.WireSizes;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** Bad input on the bus of a cluster that has a password. */
class BusAdmissionTest {
  private final FakeNetwork net = new FakeNetwork(1);
  private final Random random = new Random(2);
  private final List<Node> nodes = net.form(3);
  private final Node node = nodes.getFirst();
  private final Node other = nodes.getLast();

  BusAdmissionTest() {
    for (Node each : nodes) {
      each.security = new Password("secret");
      each.restart();
    }
    net.run(1000);
  }

  @Test
  void aCallerIsToldNothingButANonceAndThatItFailed() {
    Caller caller = new Caller();
    caller.send(meet(NodeId.random(random), /* baton= */ true));
    caller.send(new Packet.Challenge(new byte[32]));
    caller.send(new Packet.Proof(null, List.of(new byte[32])));
    net.run(20);

    assertThat(caller.heard)
        .satisfiesExactly(
            first -> assertThat(first).isInstanceOf(Packet.Challenge.class),
            second -> assertThat(second).isEqualTo(new Packet.Proof(null, List.of())));
    assertThat(caller.closed).isTrue();
    assertThat(node.topology().members()).hasSize(3);
  }

  @Test
  void passingForValkeyOrIgnoringTheChallengeDoesNotHelp() {
    List<Caller> callers = new ArrayList<>();
    for (NodeId id : List.of(NodeId.random(random), other.id(), node.id())) {
      for (boolean baton : List.of(false, true)) {
        callers.add(new Caller());
        callers.getLast().send(meet(id, baton));
      }
    }
    net.run(NODE_TIMEOUT + 200);

    assertThat(callers).allMatch(caller -> caller.closed);
    assertThat(callers)
        .flatMap(caller -> caller.heard)
        .allMatch(Packet.Challenge.class::isInstance);
    assertThat(node.lost).isEqualTo(SlotSet.EMPTY);
    assertThat(node.topology().members()).hasSize(3);
  }

  @Test
  void aProofOutOfTurnOrASecondChallengeClosesTheLink() {
    Caller early = new Caller();
    early.send(new Packet.Proof(null, List.of()));
    Caller twice = new Caller();
    twice.send(new Packet.Challenge(new byte[32]));
    twice.send(new Packet.Challenge(new byte[32]));
    net.run(20);

    assertThat(List.of(early, twice)).allMatch(caller -> caller.closed);
  }

  @Test
  void aProofMeantForOneMemberOpensNoLinkWithAnother() {
    Node middle = nodes.get(1);
    NodeId gone = other.id();
    other.crash();
    middle.ip = other.ip;
    net.run(2000);

    assertThat(node.topology().member(gone).clientEndpoint().host()).isEmpty();
    assertThat(middle.cluster.links().stream().filter(link -> !link.dialled())).hasSize(1);
  }

  @Test
  void idleCallersAreLimitedAndKeepNoMemberOut() {
    List<Caller> idle = Stream.generate(Caller::new).limit(1000).toList();
    other.restart();
    net.run(200);

    assertThat(other.view(node).contact().isConnected()).isTrue();
    assertThat(idle.stream().filter(caller -> !caller.closed))
        .hasSizeLessThanOrEqualTo(BusAdmission.MAX_PENDING_CALLERS);
    net.run(NODE_TIMEOUT);
    assertThat(idle).allMatch(caller -> caller.closed);
  }

  @Test
  void unfinishedPacketsOfCallersAreLimited() {
    int size = PacketReader.MAX_PACKET_BYTES;
    ByteBuffer unfinished = ByteBuffer.allocate(size - 1);
    unfinished.put(PacketWriter.write(meet(other.id(), true))).putInt(WireSizes.LENGTH_AT, size);
    List<Caller> callers = Stream.generate(Caller::new).limit(20).toList();
    callers.forEach(caller -> caller.link.send(unfinished.array()));
    net.run(20);

    assertThat(callers.stream().filter(caller -> !caller.closed))
        .hasSize(BusAdmission.MAX_PENDING_BYTES / size);
  }

  @Test
  void aLinkFromBeforeAMemberAuthenticatedMustAuthenticateToo() {
    other.security = BusSecurity.OPEN;
    node.file = node.file.replaceFirst("vars batonAuthenticated .*\n", "");
    nodes.get(1).crash();
    node.restart();
    other.restart();
    Caller caller = new Caller();
    caller.send(heartbeat(Message.Kind.PING, other.id(), other.claim(), false));
    net.run(1000);
    assertThat(caller.heard).hasSize(1);

    other.security = new Password("secret");
    other.restart();

    net.within(NODE_TIMEOUT + 1000, () -> caller.closed);
    assertThat(node.file).contains("batonAuthenticated " + other.id());
  }

  private static Message meet(NodeId sender, boolean baton) {
    return heartbeat(Message.Kind.MEET, sender, new Claim(100, SlotSet.ALL), baton);
  }

  private static Message heartbeat(Message.Kind kind, NodeId sender, Claim claim, boolean baton) {
    Address address = new Address("", FakeNetwork.PORT, BUS_PORT);
    return new Message.Heartbeat(
        kind,
        new Message.Header(sender, address, null, claim.epoch(), claim, 0, baton, true, Set.of()),
        List.of(),
        null,
        List.of(),
        Profile.NONE,
        Capabilities.NONE);
  }

  private final class Caller implements Link.Listener {
    private final PacketReader reader = new PacketReader(new BusTraffic().received(), () -> true);
    final List<Packet> heard = new ArrayList<>();
    final Link link = other.dial(new Endpoint(node.ip, BUS_PORT), this);
    boolean closed;

    void send(Packet packet) {
      link.send(PacketWriter.write(packet));
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      try {
        heard.add(reader.next(ByteBuffer.wrap(bytes, offset, length)));
      } catch (MalformedPacketException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void closed(String reason) {
      closed = true;
    }
  }

  private final class Password implements BusSecurity {
    private final BusPasswords passwords;

    Password(String password) {
      List<SecretKey> keys =
          List.of(new SecretKeySpec(password.getBytes(UTF_8), BusPasswords.ALGORITHM));
      passwords = new BusPasswords(true, keys, keys);
    }

    @Override
    public BusPasswords passwords() {
      return passwords;
    }

    @Override
    public boolean isProtectedFrom(Endpoint caller) {
      return false;
    }

    @Override
    public boolean hasSecret() {
      return false;
    }

    @Override
    public boolean provesSecret(Link link) {
      return false;
    }

    @Override
    public byte[] nonce(int length) {
      byte[] nonce = new byte[length];
      random.nextBytes(nonce);
      return nonce;
    }
  }
}
