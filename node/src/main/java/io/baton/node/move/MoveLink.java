package io.baton.node.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.move.MoveMessage;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * The link of one job. After SLOTPSYNC and its reply, both directions carry frames: the payload's
 * length (4 bytes), its kind (1), a CRC-32C of kind and payload (4), and the payload.
 */
final class MoveLink implements Link.Listener {
  private static final int HEADER_BYTES = 9;
  private static final byte MESSAGE = 'M';

  /** A frame holds whole commands, and the largest of those is a whole query buffer. */
  private static final int MAX_PAYLOAD_BYTES = 1280 << 20;

  private static final int RETAINED_INPUT_BYTES = 512 * 1024;

  private final Link link;
  private final Clock clock;
  private final Scheduler scheduler;
  private final Receiver receiver;
  private final InputBuffer input = new InputBuffer(RETAINED_INPUT_BYTES);
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private final CRC32C checksum = new CRC32C();
  private boolean awaitingReply;
  private boolean closed;
  private boolean readScheduled;
  private long sentBytes;
  private long receivedBytes;
  private long heardMillis;

  /** Takes what arrives. */
  interface Receiver {
    void message(MoveMessage message);

    default void data(FrameType type, byte[] bytes, int offset, int length)
        throws ProtocolException {
      throw new ProtocolException("data flows only to the target");
    }

    /** Some frames were delivered, and no more follow in this turn. */
    default void caughtUp() {}

    void lost(String reason);
  }

  /** The function opens a link, or takes one over, for the listener that it is given. */
  MoveLink(
      Clock clock, Scheduler scheduler, Receiver receiver, Function<Link.Listener, Link> open) {
    this.clock = clock;
    this.scheduler = scheduler;
    this.receiver = receiver;
    this.heardMillis = clock.millis();
    this.link = open.apply(this);
  }

  /** Sends the request that opens the link. Frames follow its reply. */
  void request(byte[] command) {
    awaitingReply = true;
    link.send(command);
  }

  long sentBytes() {
    return sentBytes;
  }

  long receivedBytes() {
    return receivedBytes;
  }

  /** Frames may be sent only from the reply on: until then the other end reads commands. */
  boolean isEstablished() {
    return !closed && !awaitingReply;
  }

  void send(MoveMessage message) {
    byte[] text = message.text().getBytes(UTF_8);
    write(MESSAGE, text, text.length);
    flush();
  }

  /** Queues a frame until {@link #flush}. */
  void write(FrameType type, byte[] bytes, int length) {
    write(type.code, bytes, length);
  }

  void flush() {
    link.flush();
  }

  void close() {
    closed = true;
    link.close();
  }

  void requireHeardWithin(long millis) {
    if (!closed && clock.millis() - heardMillis > millis) {
      fail("nothing arrived within cluster-node-timeout");
    }
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    heardMillis = clock.millis();
    input.append(bytes, offset, length);
    if (!readScheduled) {
      read();
    }
  }

  /** The end waits behind the frames that came before it. */
  @Override
  public void closed(String reason) {
    if (readScheduled) {
      scheduler.schedule(0, () -> closed(reason));
    } else if (!closed) {
      fail(reason);
    }
  }

  private void read() {
    readScheduled = false;
    var slice = new TimeSlice(clock);
    try {
      if (awaitingReply) {
        readReply();
      }
      while (isEstablished() && input.size() >= HEADER_BYTES && !readScheduled && readFrame()) {
        if (!slice.mayGoOn() && !input.isEmpty()) {
          readScheduled = true;
          scheduler.schedule(0, this::read);
        }
      }
    } catch (ProtocolException e) {
      fail(String.valueOf(e.getMessage()));
    }
    if (isEstablished()) {
      receiver.caughtUp();
    }
  }

  private void fail(String reason) {
    close();
    receiver.lost(reason);
  }

  private void write(byte kind, byte[] bytes, int length) {
    if (isEstablished()) {
      header.clear().putInt(length).put(kind).putInt(checksum(kind, bytes, 0, length));
      link.write(header.array(), 0, HEADER_BYTES);
      link.write(bytes, 0, length);
      sentBytes += HEADER_BYTES + length;
    }
  }

  private void readReply() throws ProtocolException {
    String reply = input.takeLine();
    if (reply != null && !reply.equals("+OK")) {
      throw new ProtocolException("SLOTPSYNC was answered with " + reply);
    }
    awaitingReply = reply == null;
  }

  private boolean readFrame() throws ProtocolException {
    byte[] array = input.array();
    ByteBuffer frame = ByteBuffer.wrap(array, input.start(), HEADER_BYTES);
    int length = frame.getInt();
    byte kind = frame.get();
    int payload = input.start() + HEADER_BYTES;
    if (length < 0 || length > MAX_PAYLOAD_BYTES) {
      throw new ProtocolException("a frame has an impossible length");
    }
    if (length > input.end() - payload) {
      return false;
    }
    if (frame.getInt() != checksum(kind, array, payload, length)) {
      throw new ProtocolException("a frame has a wrong checksum");
    }
    input.consumeTo(payload + length);
    receivedBytes += HEADER_BYTES + length;
    if (kind == MESSAGE) {
      receiver.message(parse(new String(array, payload, length, UTF_8)));
    } else {
      receiver.data(FrameType.of(kind), array, payload, length);
    }
    return true;
  }

  private static MoveMessage parse(String text) throws ProtocolException {
    try {
      return MoveMessage.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("a message is malformed: " + e.getMessage());
    }
  }

  private int checksum(byte kind, byte[] bytes, int offset, int length) {
    checksum.reset();
    checksum.update(kind);
    checksum.update(bytes, offset, length);
    return (int) checksum.getValue();
  }
}
