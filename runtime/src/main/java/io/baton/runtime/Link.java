package io.baton.runtime;

/**
 * One end of a byte stream. No method blocks, throws for a network failure or calls the listener
 * before it returns. Writes to a closed link are dropped.
 */
public interface Link {
  /** The reason for which a dialled link closes when nothing listens at the other end. */
  String REFUSED = "Connection refused";

  /** Queues a copy of the bytes. They may stay queued until {@link #flush}. */
  void write(byte[] bytes, int offset, int length);

  /** Starts sending what is queued. */
  void flush();

  /** Writes and flushes. */
  default void send(byte[] bytes) {
    write(bytes, 0, bytes.length);
    flush();
  }

  /** Bytes written that the operating system has not yet taken. */
  long unsentBytes();

  /** Directs all later events to another listener, as when a connection changes protocol. */
  void handOver(Listener listener);

  /** Closes after a bounded attempt to send what is queued. The listener hears nothing more. */
  void close();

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
