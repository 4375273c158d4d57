package io.baton.server.warmup;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One end of a link that never leaves the thread. */
final class MemoryLink implements Link {
  private final Scheduler scheduler;
  private final Endpoint endpoint;
  private final ByteArrayOutputStream unflushed = new ByteArrayOutputStream();
  private MemoryLink peer = this;
  private @Nullable Listener listener;

  private MemoryLink(Scheduler scheduler, Endpoint endpoint) {
    this.scheduler = scheduler;
    this.endpoint = endpoint;
  }

  static Link connect(
      Scheduler scheduler,
      Endpoint endpoint,
      Listener listener,
      Function<Link, Listener> acceptor) {
    MemoryLink near = new MemoryLink(scheduler, endpoint);
    MemoryLink far = new MemoryLink(scheduler, endpoint);
    near.peer = far;
    far.peer = near;
    near.listener = listener;
    scheduler.endOfTurn(() -> far.listener = acceptor.apply(far));
    near.tell(Listener::connected);
    return near;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    unflushed.write(bytes, offset, length);
  }

  @Override
  public void flush() {
    if (unflushed.size() > 0) {
      byte[] bytes = unflushed.toByteArray();
      unflushed.reset();
      peer.tell(other -> other.received(bytes, 0, bytes.length));
    }
  }

  @Override
  public long unsentBytes() {
    return 0;
  }

  @Override
  public void handOver(Listener next) {
    listener = next;
  }

  @Override
  public void close() {
    if (listener != null) {
      listener = null;
      flush();
      peer.tell(other -> other.closed("closed by the peer"));
    }
  }

  @Override
  public Endpoint local() {
    return endpoint;
  }

  @Override
  public Endpoint remote() {
    return endpoint;
  }

  private void tell(Consumer<Listener> event) {
    scheduler.endOfTurn(
        () -> {
          if (listener != null) {
            event.accept(listener);
          }
        });
  }
}
