package io.baton.node.host;

import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A link whose events wait for the end of a busy script. */
final class ShieldedLink implements Link {

  private final BusyScript busyScript;
  private final Listener events = new Events();
  private final Link link;
  private @Nullable Listener listener;
  private long postponedBytes;

  /** The function opens a link for the listener that it is given, or gives one that is open. */
  ShieldedLink(BusyScript busyScript, Function<Listener, Link> open) {
    this.busyScript = busyScript;
    this.link = open.apply(events);
  }

  static Link dial(BusyScript busyScript, Dialer dialer, Endpoint endpoint, Listener listener) {
    var link = new ShieldedLink(busyScript, events -> dialer.dial(endpoint, events));
    link.listener = listener;
    return link;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    link.write(bytes, offset, length);
  }

  @Override
  public void write(ReadableByteChannel content, int length) {
    link.write(content, length);
  }

  @Override
  public void flush() {
    link.flush();
  }

  @Override
  public long unsentBytes() {
    return link.unsentBytes();
  }

  @Override
  public long unreadBytes() {
    return link.unreadBytes();
  }

  @Override
  public void allowDelay() {
    link.allowDelay();
  }

  @Override
  public void endOutput() {
    link.endOutput();
  }

  @Override
  public void handOver(Listener next) {
    listener = next;
    link.handOver(events);
  }

  @Override
  public void close() {
    listener = null;
    link.close();
  }

  @Override
  public void abort() {
    listener = null;
    link.abort();
  }

  @Override
  public Endpoint local() {
    return link.local();
  }

  @Override
  public Endpoint remote() {
    return link.remote();
  }

  private void tell(Consumer<Listener> event) {
    busyScript.runOrPostpone(
        () -> {
          if (listener != null) {
            event.accept(listener);
          }
        });
  }

  private final class Events implements Listener {
    @Override
    public void connected() {
      tell(Listener::connected);
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      if (!busyScript.isOn()) {
        tell(current -> current.received(bytes, offset, length));
      } else if (postponedBytes + length > busyScript.maxPostponedBytes()) {
        link.close();
        closed("too much arrived while a script was busy");
      } else {
        byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
        postponedBytes += length;
        tell(
            current -> {
              postponedBytes -= length;
              current.received(copy, 0, length);
            });
      }
    }

    @Override
    public void drained() {
      tell(Listener::drained);
    }

    @Override
    public void closed(String reason) {
      tell(current -> current.closed(reason));
    }
  }
}
