package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.doctor.KeyFacts.LargeRead;
import io.baton.protocol.ByteSizes;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks each cause for which one node works harder than another. */
record RequestSkew(NodeFacts node, Consumer<Finding> findings) {
  private static final long HOT_RATE = 500;
  private static final double HOT_SHARE = 0.1;
  private static final long COSTLY_READ_BYTES = 256 * 1024;
  private static final long BUSY_BUS_BYTES_PER_SECOND = 1 << 20;

  void check() {
    KeyFacts keys = node.keyFacts();
    Map<Integer, Long> explained = new HashMap<>();
    hotKeys(
        keys.readRates(),
        "read",
        "Cache it in the clients (CLIENT TRACKING), or "
            + (node.info().isPrimary()
                ? "read it from replicas (READONLY)."
                : "spread its readers over more replicas."),
        explained);
    hotKeys(
        keys.writeRates(),
        "written",
        "Spread it over several keys, or gather its updates in the clients.",
        explained);
    keys.largeReads().forEach(this::largeRead);
    if (node.cluster() != null) {
      int slots = node.cluster().view().shardOf(node.cluster().view().myself()).slots().size();
      keys.slotRates()
          .forEach(
              (slot, rate) -> {
                long rest = rate - explained.getOrDefault(slot, 0L);
                // On a node with few slots, every slot has a large share of the requests.
                if (isHot(rest) && 2 * rest > rate && rest * slots > 10 * keys.commandRate()) {
                  hotSlot(slot, rate);
                }
              });
      bus(node.cluster().bus());
    }
  }

  private boolean isHot(long rate) {
    return rate >= HOT_RATE && rate >= HOT_SHARE * node.keyFacts().commandRate();
  }

  private void hotKeys(
      Map<KeyRef, Long> rates, String verb, String remedy, Map<Integer, Long> bySlot) {
    rates.forEach(
        (key, rate) -> {
          if (isHot(rate)) {
            bySlot.merge(key.slotIn(node.layout()), rate, Long::sum);
            add(
                Kind.HOT_KEY,
                "%s is %s %,d times a second, %s.".formatted(key, verb, rate, share(rate)),
                remedy);
          }
        });
  }

  private void hotSlot(int slot, long rate) {
    Optional<Integer> whole = node.wholeDatabaseIn(slot);
    if (whole.isPresent()) {
      add(
          Kind.HOT_SLOT,
          "Slot %d, which has the whole database %d, gets %,d commands a second, %s."
              .formatted(slot, whole.get(), rate, share(rate)),
          "A whole database stays on one shard, so give it room: baton cluster rebalance --by"
              + " load");
      return;
    }
    HashTag tag = node.hashTags().get(slot);
    add(
        Kind.HOT_SLOT,
        "Slot %d gets %,d commands a second, %s%s."
            .formatted(
                slot,
                rate,
                share(rate),
                tag == null ? "" : ". Its keys share the hash tag " + tag.text()),
        HashTag.advice(tag)
            + (node.isBaton()
                ? " Meanwhile, give the slot room: baton cluster rebalance --by load"
                : ""));
  }

  private void largeRead(LargeRead read) {
    Optional<String> cheaper = WholeReads.cheaperThan(read.command());
    if (cheaper.isPresent() && read.bytes() >= COSTLY_READ_BYTES) {
      add(
          Kind.WHOLE_VALUE_READ,
          "%s reads %s of %s at once on %s, while all other clients wait. It was seen %s."
              .formatted(
                  read.command().toUpperCase(Locale.ROOT),
                  ByteSizes.format(read.bytes()),
                  read.key(),
                  node.address(),
                  read.times() == 1 ? "once" : "%,d times".formatted(read.times())),
          "Use " + cheaper.get() + ".");
    }
  }

  private void bus(Report.Bus bus) {
    if (bus.heartbeatBytesPerSecond() >= BUSY_BUS_BYTES_PER_SECOND) {
      add(
          Kind.BUS_TRAFFIC,
          "%s sends %s of heartbeats a second."
              .formatted(node.address(), ByteSizes.format(bus.heartbeatBytesPerSecond())),
          node.has("cluster-compact-heartbeats", "no")
              ? "On every node: CONFIG SET cluster-compact-heartbeats yes"
              : "Raise cluster-node-timeout. baton estimate shows what that saves.");
    }
    if (bus.pubSubBytesPerSecond() >= BUSY_BUS_BYTES_PER_SECOND) {
      add(
          Kind.PUBSUB_TRAFFIC,
          "%s sends %s of published messages a second over the bus."
              .formatted(node.address(), ByteSizes.format(bus.pubSubBytesPerSecond())),
          "Use SPUBLISH and SSUBSCRIBE, which keep a channel inside one shard.");
    }
  }

  private String share(long rate) {
    long percent = Math.min(100, 100 * rate / Math.max(1, node.keyFacts().commandRate()));
    return percent + "% of the commands on " + node.address();
  }

  private void add(Kind kind, String evidence, String remedy) {
    findings.accept(new Finding(kind, evidence, remedy));
  }
}
