package io.baton.controller.survey;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Amount;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeView;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** The keys, memory and load of every slot, from CLUSTER SLOT-STATS. */
public final class SlotFigures {
  /** A node answers for this many slots at a time, so that its clients hardly wait. */
  private static final int SLOTS_PER_QUESTION = 256;

  private static final long LOAD_WINDOW_MILLIS = 2000;

  private final long[] keys = new long[KeySlot.COUNT];
  private final long[] bytes = new long[KeySlot.COUNT];
  private final long[] load = new long[KeySlot.COUNT];

  /** Each slot's CPU counter, and when it was read. */
  private final long[] cpuMicros = new long[KeySlot.COUNT];

  private final long[] readMillis = new long[KeySlot.COUNT];
  private final BitSet read = new BitSet();

  /** Load is a rate, so it takes two rounds. */
  CompletableFuture<?> gather(
      ControllerSession session, List<NodeView> primaries, boolean withLoad) {
    Supplier<CompletableFuture<List<Boolean>>> round =
        () -> ControllerSession.forEach(primaries, primary -> readAll(session, primary));
    return withLoad
        ? round
            .get()
            .thenCompose(_ -> session.sleep(LOAD_WINDOW_MILLIS))
            .thenCompose(_ -> round.get())
        : round.get();
  }

  private CompletableFuture<Boolean> readAll(ControllerSession session, NodeView primary) {
    CompletableFuture<Boolean> done = completedFuture(true);
    for (int first = primary.slots().next(0);
        first >= 0;
        first = primary.slots().next(first + SLOTS_PER_QUESTION)) {
      int last = Math.min(first + SLOTS_PER_QUESTION, KeySlot.COUNT) - 1;
      String[] question = {"CLUSTER", "SLOT-STATS", "SLOTSRANGE", "" + first, "" + last};
      Function<Reply, Boolean> reader = reply -> take(reply, session.clock().millis());
      done = done.thenCompose(_ -> session.nodes().ask(primary.address(), reader, question));
    }
    return done;
  }

  private boolean take(Reply reply, long nowMillis) {
    for (Reply entry : reply.asList()) {
      int slot = (int) entry.asList().getFirst().asLong();
      Map<String, Reply> metrics = entry.asList().getLast().asMap();
      long cpu = metrics.containsKey("cpu-usec") ? metrics.get("cpu-usec").asLong() : 0;
      keys[slot] = requireNonNull(metrics.get("key-count")).asLong();
      bytes[slot] = keys[slot] == 0 ? 0 : requireNonNull(metrics.get("memory-bytes")).asLong();
      if (read.get(slot)) {
        load[slot] =
            Math.ceilDiv(
                Math.max(0, cpu - cpuMicros[slot]) * 1000,
                Math.max(1, nowMillis - readMillis[slot]));
      }
      read.set(slot);
      cpuMicros[slot] = cpu;
      readMillis[slot] = nowMillis;
    }
    return true;
  }

  public Amount of(int slot) {
    return new Amount(1, keys[slot], bytes[slot], load[slot]);
  }

  public Amount of(SlotSet slots) {
    return slots.toBitSet().stream().mapToObj(this::of).reduce(Amount.NONE, Amount::plus);
  }
}
