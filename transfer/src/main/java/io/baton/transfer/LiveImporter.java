package io.baton.transfer;

import io.baton.net.Access;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.function.BooleanSupplier;

/** Takes an import from a running source through its stages: copy, follow, catch up and verify. */
public final class LiveImporter {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Endpoint source;
  private final ImportTarget target;
  private final Deployment from;
  private final Deployment to;

  private LiveImporter(Endpoint source, Deployment from, ImportTarget target, Deployment to) {
    this.source = source;
    this.from = from;
    this.target = target;
    this.to = to;
  }

  /** Checks that the target can take the source's data, and changes nothing. */
  public static LiveImporter prepare(Endpoint source, Access access, ImportTarget target)
      throws IOException {
    Deployment from = Deployment.of(source, access);
    if (!Collections.disjoint(
        from.runIds(), Deployment.of(target.node(), target.access()).runIds())) {
      throw new IOException("the source and the target are the same");
    }
    Deployment to = target.inspect();
    to.requireDatabase(from.databases().stream().max(Integer::compare).orElse(0), target.node());

    return new LiveImporter(source, from, target, to);
  }

  /** Unless {@code once} is set, it follows the source until this thread is interrupted. */
  public void run(boolean once, PrintWriter out) throws IOException {
    TargetContents existing = TargetContents.of(to, target.merge());
    if (target.merge() && from.clustered()) {
      existing = existing.withKeysOf(to);
    }
    try (var running = new ShardFollowers(from, to, existing, out::println)) {
      try (var _ = new StatusLine(out, () -> status(running))) {
        watch(running, running::hasCopied);
        out.println("Copied " + Wording.count(running.copiedKeys(), "key") + ".");
        if (!once) {
          follow(running, out);
        }
        running.catchUp();
      }

      out.println(target.node() + " has caught up with " + source + ".");
      boolean repairs = !PrimaryConnections.canSuspendExpiry(to);
      if (repairs) {
        out.println("Looking for keys that expired there before their renewals arrived.");
      }
      if (repairs || target.verify()) {
        try (var verifier = new Verifier(running, running.source(), to, repairs)) {
          verifier.run(target.merge()).report(out);
        }
      }
    } catch (InterruptedException e) {
      throw new IOException("interrupted, so " + target.node() + " may lack some of the data", e);
    }
  }

  private static void follow(ShardFollowers running, PrintWriter out) throws IOException {
    out.println("Following the source's changes. Ctrl-C ends the import.");
    try {
      watch(running, () -> false);
    } catch (InterruptedException e) {
      out.println("Taking the last writes.");
    }
  }

  private static void watch(ShardFollowers running, BooleanSupplier done)
      throws IOException, InterruptedException {
    while (!done.getAsBoolean()) {
      running.check();
      Thread.sleep(POLL);
    }
  }

  private static String status(ShardFollowers running) {
    if (!running.hasCopied()) {
      return "Copying: " + Wording.count(running.copiedKeys(), "key") + " so far";
    }
    try {
      return running.followsAllSlots()
          ? "Lag: " + Wording.count(running.lagBytes(), "byte")
          : "Lag: waiting for slots that move in the source";
    } catch (IOException e) {
      return "Lag: unknown";
    }
  }
}
