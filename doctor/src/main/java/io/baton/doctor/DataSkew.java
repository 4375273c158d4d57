package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.doctor.KeyFacts.BigKey;
import io.baton.protocol.ByteSizes;
import io.baton.protocol.KeySlot;
import io.baton.remote.topology.ShardView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks each cause for which one shard holds more than another. */
record DataSkew(Examination exam, Consumer<Finding> findings) {
  static final long BIG_KEY_BYTES = 8L << 20;

  private static final double UNEVEN_FACTOR = 1.2;
  private static final long CROWDED_KEYS = 1000;
  private static final double CROWDED_SHARE = 0.05;

  /** Directives that change how much memory the same data takes. */
  private static final Pattern SHAPES_DATA =
      Pattern.compile(
          "(hash|list|set|zset)-max-(listpack|intset)-.*|stream-node-max-.*|hll-sparse-max-bytes"
              + "|maxmemory|maxmemory-policy");

  void check() {
    slotCounts();
    for (NodeFacts node : exam.primaries()) {
      crowdedSlots(node);
      node.keyFacts().biggest().stream()
          .filter(key -> key.bytes() >= BIG_KEY_BYTES)
          .forEach(key -> bigKey(node, key));
    }
    settings();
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
    String tag = node.hashTags().get(slot);
    findings.accept(
        new Finding(
            Kind.CROWDED_SLOT,
            "Slot %d has %,d of the %,d keys on %s%s."
                .formatted(
                    slot,
                    keys,
                    node.keys(),
                    node.address(),
                    tag == null ? "" : ", because of the hash tag " + tag),
            "A slot cannot be split, so use a tag with more values, such as one for each user."
                + exam.remedy(" Meanwhile: baton cluster rebalance --by memory", "")));
  }

  private void bigKey(NodeFacts node, BigKey key) {
    findings.accept(
        new Finding(
            Kind.BIG_KEY,
            "The %s %s on %s takes %s."
                .formatted(key.type(), key.key(), node.address(), ByteSizes.format(key.bytes())),
            key.type().equals("stream")
                ? "Trim it with XTRIM, or add to it with MAXLEN."
                : "Split it over several keys, or remove it with UNLINK if nothing needs it."));
  }

  private void settings() {
    Map<String, Map<String, List<Endpoint>>> nodesByValue = new TreeMap<>();
    for (NodeFacts node : exam.nodes()) {
      node.settings()
          .forEach(
              (name, value) -> {
                if (SHAPES_DATA.matcher(name).matches()) {
                  nodesByValue
                      .computeIfAbsent(name, _ -> new TreeMap<>())
                      .computeIfAbsent(value, _ -> new ArrayList<>())
                      .add(node.address());
                }
              });
    }
    nodesByValue.forEach(
        (name, values) -> {
          if (values.size() > 1) {
            findings.accept(differingSetting(name, values));
          }
        });
  }

  private static Finding differingSetting(String name, Map<String, List<Endpoint>> values) {
    String usual =
        Collections.max(
                values.entrySet(), Map.Entry.comparingByValue(Comparator.comparingInt(List::size)))
            .getKey();
    String others =
        values.entrySet().stream()
            .filter(value -> !value.getKey().equals(usual))
            .flatMap(value -> value.getValue().stream().map(node -> value.getKey() + " on " + node))
            .collect(Collectors.joining(", "));
    return new Finding(
        Kind.SETTINGS_DIFFER,
        "%s is %s, but %s on the other nodes.".formatted(name, others, usual),
        "Where it differs, send CONFIG SET %s %s, and then CONFIG REWRITE.".formatted(name, usual));
  }
}
