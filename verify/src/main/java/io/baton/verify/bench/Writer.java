package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A client whose keys are on one of two nodes. It sends one write at a time, at a steady rate. */
final class Writer implements Closeable {
  static final int PER_SECOND = 1000;

  private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos() / PER_SECOND;
  private static final Duration REDIRECT_LIMIT = Duration.ofSeconds(30);

  /** A stall lasts from sending a write to its last reply, over any redirects. */
  record Sample(long sentNanos, long stallNanos) {}

  /** What a writer saw. Times count from when it began. */
  record Sight(List<Sample> samples, long errors) {
    long worstStallNanos() {
      return samples.stream().mapToLong(Sample::stallNanos).max().orElse(0);
    }
  }

  private final Supplier<String[]> commands;
  private RespClient owner;
  private RespClient other;

  /** Connects to both nodes at once, so that following a redirect costs no connection. */
  Writer(NodeProcess owner, NodeProcess other, Supplier<String[]> commands) throws IOException {
    this.commands = commands;
    this.owner = owner.connect();
    this.other = other.connect();
    // Redis refuses this, and has no REDIRECT.
    this.owner.call("CLIENT", "CAPA", "redirect");
    this.other.call("CLIENT", "CAPA", "redirect");
  }

  Sight writeUntil(BooleanSupplier stopped) throws IOException {
    List<Sample> samples = new ArrayList<>();
    long errors = 0;
    long start = System.nanoTime();
    long due = start;
    while (!stopped.getAsBoolean()) {
      String[] command = commands.get();
      long sent = System.nanoTime();
      Reply reply = call(command, sent);
      long answered = System.nanoTime();
      samples.add(new Sample(sent - start, answered - sent));
      errors += reply instanceof Reply.Failure ? 1 : 0;
      // Writes that a stall displaced are dropped: a burst of them would be another load.
      due = Math.max(due + INTERVAL_NANOS, answered);
      LockSupport.parkNanos(due - answered);
    }
    return new Sight(samples, errors);
  }

  private Reply call(String[] command, long sent) throws IOException {
    Reply reply = owner.call(command);
    while ((reply.isError(ErrorCode.MOVED) || reply.isError(ErrorCode.REDIRECT))
        && System.nanoTime() - sent < REDIRECT_LIMIT.toNanos()) {
      RespClient former = owner;
      owner = other;
      other = former;
      reply = owner.call(command);
    }
    return reply;
  }

  @Override
  public void close() throws IOException {
    owner.close();
    other.close();
  }
}
