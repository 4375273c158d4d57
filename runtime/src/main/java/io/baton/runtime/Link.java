package io.baton.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Optional;

/**
 * One end of a byte stream. No method blocks, throws for a network failure or calls the listener
 * before it returns. Writes to a closed link are dropped.
 */
public interface Link {
  /** The reason for which a dialled link closes when nothing listens at the other end. */
  String REFUSED = "Connection refused";

  /** Queues a copy of the bytes. They may stay queued until {@link #flush}. */
  void write(byte[] bytes, int offset, int length);

  /** The same for all that remains in a buffer, which a link on a socket copies only once. */
  default void write(ByteBuffer bytes) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    write(copy, 0, copy.length);
  }

  /**
   * Queues all of a stream of this length, and closes it in the end. A link on a socket reads it
   * only as fast as the peer takes the bytes, and fails if the stream does.
   */
  default void write(ReadableByteChannel content, int length) {
    ByteBuffer part = ByteBuffer.allocate(Math.min(length, 64 * 1024));
    try (content) {
      while (content.read(part.clear()) > 0) {
        write(part.array(), 0, part.position());
      }
    } catch (IOException e) {
      close();
    }
  }

  /** Starts sending what is queued. */
  void flush();

  /** Writes and flushes. */
  default void send(byte[] bytes) {
    write(bytes, 0, bytes.length);
    flush();
  }

  /** Bytes written that the operating system has not yet taken. */
  long unsentBytes();

  /** The part of {@link #unsentBytes} that is still in its streams, and takes no memory here. */
  default long unreadBytes() {
    return 0;
  }

  /**
   * Runs work on its input that the listener put off. If that throws, it is as if the listener had.
   */
  default void guard(Runnable work) {
    work.run();
  }

  /**
   * Has {@link #flush} hand bytes to the kernel before it returns, from a moment later on. That is
   * so from the start, unless an I/O thread serves the link.
   */
  default void leaveIoThread() {}

  /** Lets the system hold small writes back, to send fewer packets. */
  default void allowDelay() {}

  /** What the peer's certificate calls it. It is known once bytes have arrived. */
  default Optional<CertifiedNames> certifiedNames() {
    return Optional.empty();
  }

  /** Stops or resumes reading, so that the peer has to wait. A link in memory reads on. */
  default void setReading(boolean reading) {}

  /**
   * Sends what is queued, and then tells the peer that nothing follows. It goes on reading. Only
   * for a dialled link.
   */
  default void endOutput() {
    throw new UnsupportedOperationException("this link cannot close one way");
  }

  /** Directs all later events to another listener, as when a connection changes protocol. */
  void handOver(Listener listener);

  /** Closes after a bounded attempt to send what is queued. The listener hears nothing more. */
  void close();

  /** Closes without sending what is queued, whose memory is free at once. It may follow a close. */
  default void abort() {
    close();
  }

  /** This end's address. A dialled link has one only after {@link Listener#connected}. */
  Endpoint local();

  /** The other end's address. */
  Endpoint remote();

  /** Hears what happens on a link. */
  interface Listener {
    /** A dialled link is established. */
    default void connected() {}

    /** Bytes arrived. The array is lent for this call only. */
    void received(byte[] bytes, int offset, int length);

    /** A flush had left bytes unsent, and they have now all gone. */
    default void drained() {}

    /**
     * The peer has stopped sending, and may still read. Returns true if the listener will close the
     * link once it has answered. Otherwise the link closes after this turn.
     */
    default boolean inputEnded() {
      return false;
    }

    /** The peer closed the link, it broke, or it could not be established. */
    void closed(String reason);
  }
}
