package io.baton.verify.bench;

import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A standalone primary and its replica swap roles with FAILOVER. Redis has no REDIRECT to follow.
 */
final class SwitchoverScenario implements Scenario {
  private static final int LATER_SWITCHOVERS = 5;
  private static final Duration WARM_UP = Duration.ofSeconds(3);

  /** Not a whole number of seconds, so that the switchovers fall all over a server's timers. */
  private static final Duration WINDOW = Duration.ofMillis(2170);

  private final Keys keys;

  SwitchoverScenario(int keys) {
    this.keys = new Keys(keys, 0, KeySlot.COUNT - 1);
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Switchover: a standalone primary with %,d keys and its replica swap roles %d times while a"
            + " client writes %,d times a second.",
        keys.count(),
        1 + LATER_SWITCHOVERS,
        Writer.PER_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    if (contender == Contender.REDIS) {
      return;
    }
    try (var group =
        LocalGroup.start(contender.program(dir), dir, Ports.free(2), _ -> Contender.DIRECTIVES)) {
      keys.loadInto(group.awaitSettled());
      var writer = Writer.of(keys, group.nodes().getFirst(), group.nodes().getLast());

      try (var load = new Load(List.of(writer))) {
        load.quietFor(WARM_UP);
        for (int i = 0; i <= LATER_SWITCHOVERS; i++) {
          switchOver(group, load)
              .addTo(results, contender, i == 0 ? "First switchover" : "Later switchovers");
        }
        load.quietFor(WINDOW).addQuiet(results, contender, "No switchover");
      }
    }
  }

  private static Load.Window<?> switchOver(LocalGroup group, Load load)
      throws IOException, InterruptedException {
    NodeProcess former = group.awaitPrimary();
    Load.Window<?> window = load.after(former, WINDOW, "FAILOVER");
    if (group.awaitPrimary().equals(former)) {
      throw new IOException(former + " did not hand over within " + WINDOW.toMillis() + " ms");
    }
    return window;
  }
}
