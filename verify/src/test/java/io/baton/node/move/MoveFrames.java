package io.baton.node.move;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.move.MoveMessage;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.RopeSlice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Lets the fuzzer reach a move link, and stands in for everything around it. */
public final class MoveFrames implements MoveLink.Receiver, Link, Clock, Scheduler {
  private final ByteSink sent = new ByteSink();
  private final List<String> events = new ArrayList<>();
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final MoveLink link = new MoveLink(this, this, this, _ -> this);
  private boolean closed;

  private MoveFrames() {}

  /** A target must make the same of its input however the network cuts it. */
  public static void read(byte[] input) {
    List<String> whole = new MoveFrames().receive(input, Math.max(1, input.length));
    assertThat(new MoveFrames().receive(input, 7)).isEqualTo(whole);
    assertThat(whole.getLast()).startsWith("lost");
    assertThat(whole).filteredOn(event -> event.startsWith("lost")).hasSize(1);
  }

  /** What a source sends: its reply, and more frames than a link reads in one turn. */
  public static byte[] sample() {
    var source = new MoveFrames();
    source.sent.put("+OK\r\n".getBytes(ISO_8859_1));
    for (int length = 0; length < 3; length++) {
      for (FrameType type : FrameType.values()) {
        source.link.write(type, RopeSlice.of(new byte[length]));
      }
    }
    source.link.send(new MoveMessage.Closed());
    return source.sent.toArray();
  }

  private List<String> receive(byte[] input, int chunkBytes) {
    link.request(new byte[0]);
    for (int at = 0; at < input.length && !closed; at += chunkBytes) {
      link.received(input, at, Math.min(chunkBytes, input.length - at));
    }
    link.closed("the input ended");
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
    return events;
  }

  @Override
  public void message(MoveMessage message) {
    events.add("message " + message.text());
  }

  @Override
  public void data(FrameType type, Bytes content) {
    events.add(type + " " + new String(content.toArray(), ISO_8859_1));
  }

  @Override
  public void lost(String reason) {
    events.add("lost: " + reason);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    sent.put(bytes, offset, length);
  }

  @Override
  public void flush() {}

  @Override
  public long unsentBytes() {
    return 0;
  }

  @Override
  public void handOver(Listener listener) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public Endpoint local() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Endpoint remote() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long wallMillis() {
    return 0;
  }

  @Override
  public long nanos() {
    return 0;
  }

  @Override
  public void endOfTurn(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    tasks.add(task);
    return () -> tasks.remove(task);
  }
}
