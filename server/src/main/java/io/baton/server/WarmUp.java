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

  private final LongSupplier commandsServed;
  private final BooleanSupplier wanted;
  private long commandsBefore;
  private long sceneBeganNanos = System.nanoTime();

  WarmUp(LongSupplier commandsServed, BooleanSupplier wanted) {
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
  }

  @Override
  public boolean goOn() throws InterruptedException {
    if (commandsServed.getAsLong() != commandsBefore) {
      Thread.sleep(Duration.ofNanos(REST_FACTOR * (System.nanoTime() - sceneBeganNanos)));
    }
    commandsBefore = commandsServed.getAsLong();
    sceneBeganNanos = System.nanoTime();
    return wanted.getAsBoolean();
  }
}
