package io.baton.verify.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.IntSupplier;
import org.HdrHistogram.Histogram;

/**
 * Sends SETs at a fixed rate whether or not replies come, and times each from when it was due. It
 * spins and allocates nothing, so that it adds no delay of its own.
 */
final class Metronome implements Closeable {
  static final int PER_SECOND = 20_000;

  private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos() / PER_SECOND;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final SocketChannel socket;
  private final byte[] request = RespWriter.encode("SET", Keys.name(0), Keys.VALUE);
  private final int lastDigit =
      new String(request, US_ASCII).indexOf(Keys.name(0)) + Keys.name(0).length() - 1;
  private final ByteBuffer out = ByteBuffer.allocateDirect(1 << 20);
  private final ByteBuffer in = ByteBuffer.allocateDirect(1 << 16);

  Metronome(Endpoint node) throws IOException {
    socket =
        SocketChannel.open(new InetSocketAddress(InetAddress.ofLiteral(node.host()), node.port()));
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
  }

  /** Gives the latencies in nanoseconds. */
  Histogram play(Duration length, IntSupplier keyNumbers) throws IOException {
    var latencies = new Histogram(2 * PATIENCE.toNanos(), 3);
    long total = length.toNanos() / INTERVAL_NANOS;
    long start = System.nanoTime();
    for (long sent = 0, answered = 0; answered < total; ) {
      long elapsed = System.nanoTime() - start;
      for (;
          sent < total && sent * INTERVAL_NANOS <= elapsed && out.remaining() >= request.length;
          sent++) {
        out.put(requestFor(keyNumbers.getAsInt()));
      }
      if (out.position() > 0) {
        socket.write(out.flip());
        out.compact();
      }
      if (socket.read(in.clear()) < 0 || elapsed - answered * INTERVAL_NANOS > PATIENCE.toNanos()) {
        throw new IOException("the server stopped answering");
      }
      for (in.flip(); in.hasRemaining(); ) {
        byte next = in.get();
        if (next == '-') {
          throw new IOException("the server refused a SET");
        } else if (next == '\n') {
          latencies.recordValue(System.nanoTime() - start - answered++ * INTERVAL_NANOS);
        }
      }
    }
    return latencies;
  }

  private byte[] requestFor(int number) {
    int rest = number;
    for (int digit = 0; digit < Keys.DIGITS; digit++, rest /= 10) {
      request[lastDigit - digit] = (byte) ('0' + rest % 10);
    }
    return request;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
