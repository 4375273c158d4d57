package io.baton.node.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.move.MoveMessage;
import io.baton.node.call.LinkSink;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Spool;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The link of one job. After SLOTPSYNC and its reply, both directions carry frames: the payload's
 * length (4 bytes), its kind (1), a CRC-32C of kind and payload (4), and the payload.
 */
final class MoveLink implements Link.Listener {
  private static final int HEADER_BYTES = 9;
  private static final byte MESSAGE = 'M';

  /** A frame holds whole commands, and the largest of those is a whole query buffer. */
  private static final int MAX_PAYLOAD_BYTES = 1280 << 20;

  /** Room for all that a source may have in flight. */
  private static final int RETAINED_INPUT_BYTES = 2 << 20;

  private static final String ONE_WAY = "data flows only to the target";

  /** The source paces a move. Rests here would only keep an end mark waiting, and so a hold. */
  private static final long READ_NANOS = 250_000;

  private final Link link;
  private final Clock clock;
  private final Scheduler scheduler;
  private final Receiver receiver;
  private final InputBuffer input = new InputBuffer(RETAINED_INPUT_BYTES);
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private final CRC32C checksum = new CRC32C();
  private final RopeSink summing = checksum::update;
  private final Slice received = new Slice();
  private @Nullable LongFrame arriving;
  private boolean awaitingReply;
  private boolean closed;
  private boolean readScheduled;
  private long sentBytes;
  private long receivedBytes;
  private long heardMillis;

  private record LongFrame(byte kind, int checksum, CRC32C sum, SharedString content) {}

  /** Takes what arrives. */
  interface Receiver {
    void message(MoveMessage message);

    /** The content is an array's or in pages, and is lent for the call only. */
    default void data(FrameType type, Bytes content) throws ProtocolException {
      throw new ProtocolException(ONE_WAY);
    }

    /** The pages for a long frame of data that has begun to arrive. */
    default SharedString newLongFrame(int length) throws ProtocolException {
      throw new ProtocolException(ONE_WAY);
    }

    default void longFrameGrew() throws ProtocolException {}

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
    RopeSlice text = RopeSlice.of(message.text().getBytes(UTF_8));
    write(MESSAGE, text.length(), text::writeTo);
    flush();
  }

  /** Queues a frame until {@link #flush}. */
  void write(FrameType type, RopeSlice content) {
    write(type.code, content.length(), content::writeTo);
  }

  void write(FrameType type, Spool content) {
    write(type.code, Math.toIntExact(content.bytes()), content::writeTo);
  }

  void flush() {
    link.flush();
  }

  void close() {
    closed = true;
    link.close();
    if (arriving != null) {
      arriving.content.release();
    }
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
    var slice = new TimeSlice(clock, READ_NANOS);
    try {
      if (awaitingReply) {
        readReply();
      }
      while (isEstablished()
          && !readScheduled
          && (arriving == null ? readFrame() : readLong(arriving))) {
        if (!slice.mayGoOn() && !input.isEmpty()) {
          readScheduled = true;
          scheduler.schedule(0, this::read);
        }
      }
    } catch (ProtocolException | StoreFullException e) {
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

  private void write(byte kind, int length, Consumer<RopeSink> content) {
    if (isEstablished()) {
      checksum.reset();
      checksum.update(kind);
      content.accept(summing);
      header.clear().putInt(length).put(kind).putInt((int) checksum.getValue());
      link.write(header.array(), 0, HEADER_BYTES);
      content.accept(new LinkSink(link));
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
    if (input.size() < HEADER_BYTES) {
      return false;
    }
    byte[] array = input.array();
    ByteBuffer frame = ByteBuffer.wrap(array, input.start(), HEADER_BYTES);
    int length = frame.getInt();
    byte kind = frame.get();
    int payload = input.start() + HEADER_BYTES;
    if (length < 0 || length > MAX_PAYLOAD_BYTES) {
      throw new ProtocolException("a frame has an impossible length");
    }
    if (length > input.end() - payload) {
      if (length >= Shareable.MIN_BYTES && kind != MESSAGE) {
        arriving = new LongFrame(kind, frame.getInt(), new CRC32C(), receiver.newLongFrame(length));
        arriving.sum.update(kind);
        input.consumeTo(payload);
      }
      return arriving != null;
    }
    checksum.reset();
    checksum.update(kind);
    checksum.update(array, payload, length);
    requireMatch(frame.getInt(), checksum);
    input.consumeTo(payload + length);
    receivedBytes += HEADER_BYTES + length;
    if (kind == MESSAGE) {
      receiver.message(parse(new String(array, payload, length, UTF_8)));
    } else {
      receiver.data(FrameType.of(kind), received.set(array, payload, length));
    }
    return true;
  }

  private boolean readLong(LongFrame frame) throws ProtocolException {
    SharedString content = frame.content;
    int count = Math.min(input.size(), content.missingBytes());
    frame.sum.update(input.array(), input.start(), count);
    content.fill(received.set(input.array(), input.start(), count), 0, count);
    input.consumeTo(input.start() + count);
    if (content.missingBytes() > 0) {
      receiver.longFrameGrew();
      return false;
    }
    requireMatch(frame.checksum, frame.sum);
    receivedBytes += HEADER_BYTES + content.length();
    arriving = null;
    try {
      receiver.data(FrameType.of(frame.kind), content);
    } finally {
      content.release();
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

  private static void requireMatch(int stated, CRC32C computed) throws ProtocolException {
    if (stated != (int) computed.getValue()) {
      throw new ProtocolException("a frame has a wrong checksum");
    }
  }
}
