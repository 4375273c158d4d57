package io.baton.cluster.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.model.Signal;
import io.baton.protocol.SlotSet;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PacketTest {
  private static final Message PING =
      new Message.Heartbeat(
          Message.Kind.PING,
          new Message.Header(
              new NodeId("a".repeat(40)),
              new Address("", 7000, 40000),
              null,
              9,
              new Claim(5, SlotSet.parse("0,9,16383")),
              77,
              true,
              true,
              Set.of()),
          List.of(),
          new NodeId("b".repeat(40)),
          List.of(),
          Profile.NONE,
          Capabilities.classic(true));

  @Property(seed = "1", tries = 200)
  void messagesSurviveBeingCutAnywhere(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 6000) int chunk) throws Exception {
    Random random = new Random(seed);
    List<Packet> messages = Stream.generate(() -> anyPacket(random)).limit(3).toList();
    byte[] stream = concat(messages.stream().map(PacketWriter::write).toArray(byte[][]::new));

    assertThat(read(stream, chunk)).isEqualTo(messages);
  }

  @Property(seed = "2", tries = 3000)
  void damageIsRefusedOrReadAsSomeSoundMessage(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    byte[] packet = PacketWriter.write(message(random));
    for (int i = random.nextInt(1, 4); i > 0; i--) {
      // Any slot map is a sound one, so the damage goes before or after it.
      int at =
          random.nextBoolean()
              ? random.nextInt(Wire.SLOTS_AT)
              : random.nextInt(Wire.PRIMARY_AT, packet.length);
      packet[at] = (byte) random.nextInt();
    }
    List<Packet> messages;
    try {
      messages = read(packet, packet.length);
    } catch (MalformedPacketException refused) {
      assertThat(refused.getMessage()).matches("[ -~]+");
      return;
    }
    for (Packet message : messages) {
      assertThat(read(PacketWriter.write(message), 4096)).containsExactly(message);
    }
  }

  @Example
  void fieldsLieWhereValkeyExpectsThem() {
    byte[] bytes = PacketWriter.write(PING);
    ByteBuffer packet = ByteBuffer.wrap(bytes);

    assertThat(Arrays.copyOf(bytes, 16))
        .containsExactly('R', 'C', 'm', 'b', 0, 0, 9, 0, 0, 1, 0x1b, 0x58, 0, 0, 0, 0);
    assertThat(List.of(packet.getLong(16), packet.getLong(24), packet.getLong(32)))
        .containsExactly(9L, 5L, 77L);
    assertThat(new String(bytes, 40, 40, US_ASCII)).isEqualTo("a".repeat(40));
    assertThat(new byte[] {bytes[80], bytes[81], bytes[2127]}).containsExactly(1, 2, 0x80);
    assertThat(Arrays.copyOfRange(bytes, 2248, 2264))
        .containsExactly(0x9c, 0x40, 0x88, 0x11, 0, 4, 0, 0, 0, 0, 0, 48, 0, 3, 0, 0);
  }

  @Example
  void aPublishedMessageIsReadWithEitherHeaderButNotFromANonMember() throws Exception {
    var sent =
        new Packet.Publication(
            true, new byte[] {1, 2}, new byte[2 * PacketReader.MAX_PACKET_BYTES]);
    byte[] stream = concat(PacketWriter.write(sent), PacketWriter.write(PING.header(), sent));

    assertThat(read(stream, 5000))
        .hasSize(2)
        .allMatch(each -> Arrays.equals(PacketWriter.write(each), PacketWriter.write(sent)));
    assertThat(
            new PacketReader(new BusTraffic().received(), () -> false)
                .next(ByteBuffer.wrap(stream)))
        .isNull();
  }

  @Example
  void unknownTypesAndVersionsArePassedOver() throws Exception {
    byte[] moduleMessage = packet(1, 0x8009, 3 * PacketReader.MAX_PACKET_BYTES);
    byte[] stream =
        concat(packet(1, 99, 16), moduleMessage, packet(2, 0, 100), PacketWriter.write(PING));

    assertThat(read(stream, 1000)).containsExactly(PING);
  }

  @Example
  void unknownFlagsAndExtensionsArePassedOver() throws Exception {
    byte[] extension = ByteBuffer.allocate(24).putInt(24).putShort((short) 99).array();
    ByteBuffer packet = ByteBuffer.wrap(concat(PacketWriter.write(PING), extension));
    packet.putInt(Wire.LENGTH_AT, packet.capacity()).putShort(Wire.EXTENSION_COUNT_AT, (short) 2);
    packet.put(Wire.FLAGS_AT, (byte) 0xff).put(Wire.MESSAGE_FLAGS_AT, (byte) 0xfc);

    assertThat(read(packet.array(), 1000)).containsExactly(PING);
  }

  @Example
  void aLengthOutOfBoundsIsRefusedBeforeItsBytesArrive() {
    for (int length : new int[] {-1, 0, 2255, PacketReader.MAX_PACKET_BYTES + 1}) {
      byte[] prefix = ByteBuffer.wrap(packet(1, 0, 16)).putInt(Wire.LENGTH_AT, length).array();
      assertThatThrownBy(() -> read(prefix, 16)).isInstanceOf(MalformedPacketException.class);
    }
  }

  private static List<Packet> read(byte[] stream, int chunk) throws MalformedPacketException {
    PacketReader reader = new PacketReader(new BusTraffic().received(), () -> true);
    List<Packet> messages = new ArrayList<>();
    for (int at = 0; at < stream.length; at += chunk) {
      ByteBuffer input = ByteBuffer.wrap(stream, at, Math.min(chunk, stream.length - at));
      for (Packet next = reader.next(input); next != null; next = reader.next(input)) {
        messages.add(next);
      }
    }
    return messages;
  }

  private static byte[] packet(int version, int type, int length) {
    return ByteBuffer.allocate(length)
        .putInt(Wire.SIGNATURE)
        .putInt(length)
        .putShort((short) version)
        .putShort(Wire.TYPE_AT, (short) type)
        .array();
  }

  private static byte[] concat(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }

  private static Message message(Random random) {
    Message.Header header =
        new Message.Header(
            NodeId.random(random),
            address(random),
            random.nextBoolean() ? NodeId.random(random) : null,
            random.nextLong(Long.MAX_VALUE),
            claim(random),
            random.nextLong(),
            random.nextBoolean(),
            random.nextBoolean(),
            Signal.decode(random.nextInt()));
    if (random.nextInt(6) == 0) {
      return new Message.Notice(List.of(Message.Topic.values()).get(random.nextInt(3)), header);
    }
    if (random.nextInt(4) == 0) {
      return new Message.Update(header, NodeId.random(random), claim(random));
    }
    return new Message.Heartbeat(
        List.of(Message.Kind.values()).get(random.nextInt(3)),
        header,
        Stream.generate(() -> entry(random)).limit(random.nextInt(4)).toList(),
        random.nextBoolean() ? NodeId.random(random) : null,
        Stream.generate(() -> new Message.Ban(NodeId.random(random), random.nextInt(61)))
            .limit(random.nextInt(3))
            .toList(),
        random.nextBoolean()
            ? Profile.NONE
            : new Profile(
                "h".repeat(random.nextInt(256)),
                "n",
                "1.2.3.4",
                "::1",
                random.nextInt(65536),
                random.nextInt(65536),
                random.nextInt(65536)),
        random.nextBoolean()
            ? Capabilities.classic(random.nextBoolean())
            : new Capabilities(
                random.nextBoolean(),
                random.nextInt(1, 256),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextLong()));
  }

  private static Packet anyPacket(Random random) {
    return switch (random.nextInt(6)) {
      case 0 -> new Packet.Repeat(Message.Kind.PONG, random.nextLong());
      case 1 -> new Packet.Confirmation(random.nextLong());
      case 2 ->
          new Packet.Interest(
              random.nextLong(), random.ints(9, 0, Buckets.COUNT).boxed().toList(), List.of(7));
      default -> message(random);
    };
  }

  private static Message.GossipEntry entry(Random random) {
    return new Message.GossipEntry(
        NodeId.random(random),
        address(random),
        random.nextBoolean(),
        random.nextBoolean(),
        random.nextBoolean(),
        random.nextLong(1L << 32),
        random.nextLong(1L << 32));
  }

  private static Address address(Random random) {
    List<String> ips = List.of("", "10.1.2.3", "ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255");
    return new Address(ips.get(random.nextInt(3)), random.nextInt(65536), random.nextInt(65536));
  }

  private static Claim claim(Random random) {
    byte[] bitmap = new byte[random.nextInt(SlotSet.BITMAP_BYTES + 1)];
    random.nextBytes(bitmap);
    return new Claim(random.nextLong(Long.MAX_VALUE), SlotSet.copyOf(BitSet.valueOf(bitmap)));
  }
}
