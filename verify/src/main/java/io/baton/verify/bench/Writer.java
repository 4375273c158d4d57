package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A client whose keys are on one of two nodes. It sends one write at a time, at a steady rate. */
final class Writer implements Closeable {
  static final int PER_SECOND = 1000;

  private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos() / PER_SECOND;
  private static final Duration REDIRECT_LIMIT = Duration.ofSeconds(30);

  /** Threads' times are read between writes, and so never add to a stall. */
  private static final int WRITES_PER_READING = 2;

  /** A stall lasts from sending a write to its last reply, over any redirects. */
  record Sample(long sentNanos, long stallNanos) {}

  /** A long stall, with what is known of it on the spot. Times are those of System.nanoTime. */
  record Stall(
      long fromNanos, long toNanos, List<NodeProcess> asked, Map<StallCause, Long> explained) {}

  /** What a writer saw. The samples' times count from when it began. */
  record Sight(List<Sample> samples, List<Stall> stalls, long errors) {
    long worstStallNanos() {
      return samples.stream().mapToLong(Sample::stallNanos).max().orElse(0);
    }
  }

  private final Supplier<String[]> commands;
  private Peer owner;
  private Peer other;

  private record Peer(NodeProcess node, RespClient client) {
    static Peer connect(NodeProcess node) throws IOException {
      var peer = new Peer(node, node.connect());
      // Redis refuses this, and has no REDIRECT.
      peer.client.call("CLIENT", "CAPA", "redirect");
      return peer;
    }
  }

  /** Connects to both nodes at once, so that following a redirect costs no connection. */
  Writer(NodeProcess owner, NodeProcess other, Supplier<String[]> commands) throws IOException {
    this.commands = commands;
    this.owner = Peer.connect(owner);
    this.other = Peer.connect(other);
  }

  /** One that overwrites these keys at random. */
  static Writer of(Keys keys, NodeProcess owner, NodeProcess other) throws IOException {
    var random = new SplittableRandom(0);
    return new Writer(owner, other, () -> new String[] {"SET", keys.pick(random), Keys.VALUE});
  }

  Sight writeUntil(BooleanSupplier stopped) throws IOException {
    List<Sample> samples = new ArrayList<>();
    List<Stall> stalls = new ArrayList<>();
    long errors = 0;
    try (var self = ThreadTimes.ofThisThread();
        var loop = ThreadTimes.ofLoop(owner.node);
        var otherLoop = ThreadTimes.ofLoop(other.node)) {
      Peer first = owner;
      long start = System.nanoTime();
      for (long due = start; !stopped.getAsBoolean(); ) {
        String[] command = commands.get();
        if (samples.size() % WRITES_PER_READING == 0) {
          readAll(self, loop, otherLoop);
        }
        Peer asked = owner;
        long sent = System.nanoTime();
        Reply reply = call(command, sent);
        long answered = System.nanoTime();
        if (answered - sent > StallCause.MIN_NANOS) {
          readAll(self, loop, otherLoop);
          List<ThreadTimes> loops =
              asked.equals(owner)
                  ? List.of(asked.equals(first) ? loop : otherLoop)
                  : List.of(loop, otherLoop);
          List<NodeProcess> nodes = Stream.of(asked.node, owner.node).distinct().toList();
          stalls.add(new Stall(sent, answered, nodes, explain(sent, answered, self, loops)));
        }
        samples.add(new Sample(sent - start, answered - sent));
        errors += reply instanceof Reply.Failure ? 1 : 0;
        // Writes that a stall displaced are dropped: a burst of them would be another load.
        due = Math.max(due + INTERVAL_NANOS, answered);
        LockSupport.parkNanos(due - answered);
      }
    }
    return new Sight(samples, stalls, errors);
  }

  private static void readAll(ThreadTimes... threads) throws IOException {
    for (ThreadTimes thread : threads) {
      thread.read();
    }
  }

  private static Map<StallCause, Long> explain(
      long fromNanos, long toNanos, ThreadTimes self, List<ThreadTimes> loops) {
    Map<StallCause, Long> explained = new EnumMap<>(StallCause.class);
    explained.put(StallCause.CORE, self.during(fromNanos, toNanos).waitNanos());
    for (ThreadTimes loop : loops) {
      ThreadTimes.Reading reading = loop.during(fromNanos, toNanos);
      explained.merge(StallCause.CORE, reading.waitNanos(), Long::sum);
      explained.merge(StallCause.LONG_STEP, reading.runNanos(), Long::sum);
    }
    return explained;
  }

  private Reply call(String[] command, long sent) throws IOException {
    Reply reply = owner.client.call(command);
    while ((reply.isError(ErrorCode.MOVED) || reply.isError(ErrorCode.REDIRECT))
        && System.nanoTime() - sent < REDIRECT_LIMIT.toNanos()) {
      Peer former = owner;
      owner = other;
      other = former;
      reply = owner.client.call(command);
    }
    return reply;
  }

  @Override
  public void close() throws IOException {
    owner.client.close();
    other.client.close();
  }
}
