package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.doctor.KeyFacts.BigKey;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.KeySlot;
import io.baton.remote.topology.ShardView;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Consumer;

/** Checks each cause for which one shard holds more than another. */
record DataSkew(Examination exam, Consumer<Finding> findings) {
  static final long BIG_KEY_BYTES = 8L << 20;
  static final long BIG_KEY_ELEMENTS = 100_000;

  private static final double UNEVEN_FACTOR = 1.2;
  private static final long CROWDED_KEYS = 1000;
  private static final double CROWDED_SHARE = 0.05;

  void check() {
    slotCounts();
    for (NodeFacts node : exam.primaries()) {
      crowdedSlots(node);
      node.keyFacts().biggest().stream().filter(BigKey::isTooBig).forEach(key -> bigKey(node, key));
    }
  }

  /** A cluster that was balanced by its data has uneven slots on purpose. */
  private void slotCounts() {
    List<ShardView> shards =
        exam.view() == null
            ? List.of()
            : exam.view().shards().stream().filter(s -> exam.of(s.primary()).isPresent()).toList();
    IntSummaryStatistics slots =
        shards.stream().mapToInt(s -> s.slots().size()).summaryStatistics();
    for (ShardView shard : shards) {
      NodeFacts primary = exam.of(shard.primary()).orElseThrow();
      if (shard.slots().size() > UNEVEN_FACTOR * slots.getAverage()
          && primary.keys() >= UNEVEN_FACTOR * exam.keys() / shards.size()) {
        findings.accept(
            new Finding(
                Kind.UNEVEN_SLOTS,
                "%s has %,d slots and %,d of the %,d keys. The mean is %,.0f slots, and the least %,d."
                    .formatted(
                        primary.address(),
                        shard.slots().size(),
                        primary.keys(),
                        exam.keys(),
                        slots.getAverage(),
                        slots.getMin()),
                exam.remedy(
                    "Run: baton cluster rebalance",
                    "Run: valkey-cli --cluster rebalance "
                        + primary.address()
                        + " --cluster-use-empty-masters")));
      }
    }
  }

  private void crowdedSlots(NodeFacts node) {
    long usual = exam.keys() / KeySlot.COUNT;
    node.slotKeys()
        .forEach(
            (slot, keys) -> {
              if (keys >= Math.max(CROWDED_KEYS, 10 * usual)
                  && keys >= CROWDED_SHARE * node.keys()) {
                node.wholeDatabaseIn(slot)
                    .ifPresentOrElse(
                        database -> wholeDatabase(node, database),
                        () -> crowdedSlot(node, slot, keys));
              }
            });
  }

  /** Its keys share a slot on purpose, which matters only while its shard has more than others. */
  private void wholeDatabase(NodeFacts node, int database) {
    if (node.keys() > UNEVEN_FACTOR * exam.keys() / exam.primaries().size()) {
      findings.accept(
          new Finding(
              Kind.CROWDED_SLOT,
              "The whole database %d has %,d of the %,d keys on %s, which has more than its share."
                  .formatted(
                      database, node.info().number("db" + database), node.keys(), node.address()),
              "A whole database stays on one shard, so move other slots away: baton cluster"
                  + " rebalance --by memory"));
    }
  }

  private void crowdedSlot(NodeFacts node, int slot, long keys) {
    HashTag tag = node.hashTags().get(slot);
    findings.accept(
        new Finding(
            Kind.CROWDED_SLOT,
            "Slot %d has %,d of the %,d keys on %s%s."
                .formatted(
                    slot,
                    keys,
                    node.keys(),
                    node.address(),
                    tag == null ? "" : ", because of the hash tag " + tag.text()),
            HashTag.advice(tag)
                + exam.remedy(" Meanwhile: baton cluster rebalance --by memory", "")));
  }

  private void bigKey(NodeFacts node, BigKey key) {
    findings.accept(
        new Finding(
            Kind.BIG_KEY,
            "The %s %s on %s takes %s%s."
                .formatted(
                    key.type(),
                    key.key(),
                    node.address(),
                    ByteSizes.format(key.bytes()),
                    key.elements() == 0 ? "" : ", in %,d elements".formatted(key.elements())),
            switch (key.type()) {
              case "stream" -> "Trim it with XTRIM, or add to it with MAXLEN.";
              case "list" -> "If it is a queue, add consumers. Otherwise trim it with LTRIM.";
              default ->
                  "Split it over several keys, or remove it with UNLINK if nothing needs it.";
            }));
  }
}
