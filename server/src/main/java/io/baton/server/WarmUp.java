package io.baton.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.Settings;
import io.baton.server.warmup.Director;
import io.baton.server.warmup.Programme;
import io.baton.server.warmup.Rehearsal;
import io.baton.server.warmup.SwitchoverRehearsal;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Rehearses moves and failovers beside a node that has just started. The rehearsal's threads have
 * the usual priority, since a collection waits for every thread, and one that cannot get a core
 * would stall the node. It gives way to clients by resting between its scenes instead.
 */
final class WarmUp implements Director {
  /** While clients are served, it rests for this many times as long as it works. */
  private static final int REST_FACTOR = 3;

  /** Clients may keep the compilers busy for longer, with commands that no rehearsal has. */
  private static final Duration MAX_COMPILING = Duration.ofSeconds(3);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

  /** A compiler that has work may be waiting for a lock when it is looked at. */
  private static final int QUIET_POLLS = 2;

  private final LongSupplier commandsServed;
  private final BooleanSupplier compiling;
  private final BooleanSupplier wanted;
  private long commandsBefore;
  private long sceneBeganNanos = System.nanoTime();

  WarmUp(LongSupplier commandsServed, BooleanSupplier compiling, BooleanSupplier wanted) {
    this.compiling = compiling;
    this.commandsServed = commandsServed;
    this.wanted = wanted;
  }

  void run(boolean clustered, Programme programme) throws IOException, InterruptedException {
    // A hold writes to the log too.
    var unread =
        new NodeLog(new Settings(), new PrintStream(OutputStream.nullOutputStream(), true, UTF_8));
    if (clustered) {
      Rehearsal.run(unread, programme, this);
    } else {
      SwitchoverRehearsal.run(unread, programme, this);
    }
    // They would take a core from the first real change.
    awaitCompilers();
  }

  @Override
  public void awaitCompilers() throws InterruptedException {
    long deadline = System.nanoTime() + MAX_COMPILING.toNanos();
    for (int quiet = 0;
        quiet < QUIET_POLLS && System.nanoTime() < deadline && wanted.getAsBoolean(); ) {
      Thread.sleep(POLL_INTERVAL);
      quiet = compiling.getAsBoolean() ? 0 : quiet + 1;
    }
    sceneBeganNanos = System.nanoTime();
  }

  @Override
  public void beforeScene() throws InterruptedException {
    if (!wanted.getAsBoolean()) {
      throw new CancellationException("the node has stopped");
    }
    if (commandsServed.getAsLong() != commandsBefore) {
      Thread.sleep(Duration.ofNanos(REST_FACTOR * (System.nanoTime() - sceneBeganNanos)));
    }
    commandsBefore = commandsServed.getAsLong();
    sceneBeganNanos = System.nanoTime();
  }
}
