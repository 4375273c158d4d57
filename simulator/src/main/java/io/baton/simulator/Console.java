package io.baton.simulator;

import static java.util.Objects.requireNonNull;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.ByteArrayOutputStream;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The node's end of a connection that takes no time and that no fault touches, so that a script can
 * look at the node between any two events.
 */
public final class Console implements Link {
  private static final Endpoint CLIENT = new Endpoint("127.0.0.1", 1);

  private final SimProcess process;
  private final Endpoint local;
  private final Conversation conversation;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private @Nullable Listener node;

  public Console(Machine machine, Function<Link, Listener> acceptor) {
    this.process = machine.process();
    this.local = machine.endpoint();
    this.conversation = new Conversation(machine.timeline);
    process.runNow(() -> handOver(acceptor.apply(this)));
  }

  public Answer ask(byte[] request) {
    Answer answer = conversation.expect();
    process.runNow(() -> requireNonNull(node).received(request, 0, request.length));
    return answer;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    unsent.write(bytes, offset, length);
  }

  @Override
  public void flush() {
    byte[] bytes = unsent.toByteArray();
    unsent.reset();
    if (bytes.length > 0 && !process.isDead()) {
      conversation.received(bytes, 0, bytes.length);
    }
  }

  @Override
  public long unsentBytes() {
    return unsent.size();
  }

  @Override
  public void handOver(Listener listener) {
    node = listener;
  }

  @Override
  public void close() {
    flush();
    conversation.closed("closed by the peer");
  }

  @Override
  public Endpoint local() {
    return local;
  }

  @Override
  public Endpoint remote() {
    return CLIENT;
  }
}
