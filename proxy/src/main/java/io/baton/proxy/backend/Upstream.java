package io.baton.proxy.backend;

import io.baton.net.EventLoop;
import io.baton.protocol.resp.FrameScanner;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * A pipelined connection to a node. No request leaves before the node has accepted the profile, or
 * it would run with other rights or in another database.
 */
public final class Upstream implements Link.Listener {
  /** Older servers refuse this, and answer READONLY instead of REDIRECT. */
  private static final byte[] CAPA = RespWriter.encode("CLIENT", "CAPA", "redirect");

  private static final int RETAINED_BYTES = 64 * 1024;

  /** A request that waits for its reply. */
  public interface Waiter {
    byte[] request();

    /** Takes one frame, which is lent for the call, and says whether that was its last. */
    boolean replied(byte[] bytes, int offset, int length);

    /** The node refused the profile with this error, so the request was not sent. */
    void refused(String error);

    void broke(boolean sent, String cause);
  }

  private final EventLoop loop;
  private final Endpoint node;
  private final Link link;
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private final FrameScanner frames = new FrameScanner();
  private final InputBuffer partial = new InputBuffer(RETAINED_BYTES);
  private final Runnable flush = this::flush;
  private int setUpRepliesOwed;
  private boolean flushScheduled;
  private boolean closed;
  private long silentMillis;

  public Upstream(Backend backend, Endpoint node, ConnectionProfile profile) {
    this.loop = backend.loop();
    this.node = node;
    this.link = backend.dialer().dial(node, this);
    List<byte[]> setUp = new ArrayList<>(profile.setUp());
    setUp.add(CAPA);
    setUp.forEach(link::send);
    setUpRepliesOwed = setUp.size();
  }

  public Endpoint node() {
    return node;
  }

  public boolean isClosed() {
    return closed;
  }

  public boolean isIdle() {
    return waiters.isEmpty();
  }

  /** All that is sent in one turn leaves together. */
  public void send(Waiter waiter) {
    waiters.add(waiter);
    if (setUpRepliesOwed == 0) {
      write(waiter);
    }
  }

  /** Gives the node up once it has owed a reply, and sent nothing, for too long. */
  public void timePassed(long millis, long limitMillis) {
    silentMillis = waiters.isEmpty() ? 0 : silentMillis + millis;
    if (silentMillis > limitMillis) {
      closed("it did not answer for " + limitMillis + " ms");
    }
  }

  /** Whether the node has accepted the connection and its profile. */
  public boolean isReady() {
    return setUpRepliesOwed == 0;
  }

  /** Its waiters hear nothing more. */
  public void close() {
    closed = true;
    waiters.clear();
    link.close();
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    silentMillis = 0;
    int end = offset + length;
    for (int at = offset; at < end && !closed; ) {
      int next = frames.scan(bytes, at, end);
      if (next == FrameScanner.INCOMPLETE) {
        partial.append(bytes, at, end - at);
        return;
      }
      if (partial.isEmpty()) {
        deliver(bytes, at, next - at);
      } else {
        partial.append(bytes, at, next - at);
        deliver(partial.array(), partial.start(), partial.size());
        partial.consumeTo(partial.end());
      }
      at = next;
    }
  }

  @Override
  public void closed(String reason) {
    boolean sent = isReady();
    abandon().forEach(waiter -> waiter.broke(sent, node + ": " + reason));
  }

  private void deliver(byte[] bytes, int offset, int length) {
    if (setUpRepliesOwed > 0) {
      hearSetUp(Frames.parse(bytes, offset, length));
    } else if (!frames.isPush()) {
      Waiter first = waiters.poll();
      if (first == null) {
        closed("it sent a reply that nobody asked for");
      } else if (!first.replied(bytes, offset, length)) {
        waiters.addFirst(first);
      }
    }
  }

  private void hearSetUp(Reply reply) {
    setUpRepliesOwed--;
    if (reply instanceof Reply.Failure(String error)
        && (setUpRepliesOwed > 0 || error.matches("DENIED .*|ERR max number .*"))) {
      abandon().forEach(waiter -> waiter.refused(error));
    } else if (setUpRepliesOwed == 0) {
      waiters.forEach(this::write);
    }
  }

  private List<Waiter> abandon() {
    List<Waiter> left = List.copyOf(waiters);
    close();
    return left;
  }

  private void write(Waiter waiter) {
    byte[] request = waiter.request();
    link.write(request, 0, request.length);
    if (!flushScheduled) {
      flushScheduled = true;
      loop.endOfTurn(flush);
    }
  }

  private void flush() {
    flushScheduled = false;
    link.flush();
  }
}
