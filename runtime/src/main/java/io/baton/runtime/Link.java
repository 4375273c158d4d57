package io.baton.runtime;

import java.io.IOException;
import java.io.InputStream;

/**
 * One end of a byte stream. No method blocks, throws for a network failure or calls the listener
 * before it returns. Writes to a closed link are dropped.
 */
public interface Link {
  /** The reason for which a dialled link closes when nothing listens at the other end. */
  String REFUSED = "Connection refused";

  /** Queues a copy of the bytes. They may stay queued until {@link #flush}. */
  void write(byte[] bytes, int offset, int length);

  /**
   * Queues all of a stream of this length, and closes it in the end. A link on a socket reads it
   * only as fast as the peer takes the bytes, and fails if the stream does.
   */
  default void write(InputStream content, int length) {
    byte[] part = new byte[Math.min(length, 64 * 1024)];
    try (content) {
      for (int count; (count = content.readNBytes(part, 0, part.length)) > 0; ) {
        write(part, 0, count);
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

    /** The peer closed the link, it broke, or it could not be established. */
    void closed(String reason);
  }
}
