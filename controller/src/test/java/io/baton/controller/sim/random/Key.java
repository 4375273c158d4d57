package io.baton.controller.sim.random;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A key that clients use. A pair is two keys that are only ever used together, and so agree. */
record Key(String name, int slot, Kind kind) {
  /** Few enough for clients to collide, and in every shard however many there are. */
  static final List<Integer> SLOTS = List.of(0, 4000, 6000, 8192, 11_000, KeySlot.COUNT - 1);

  static final List<Key> ALL = SLOTS.stream().flatMap(slot -> inSlot(slot).stream()).toList();

  enum Kind {
    /** Only ever incremented, so that no later write can hide a lost one. */
    TALLY,
    COUNTER,
    TEXT,
    PAIR
  }

  static List<Key> in(SlotSet slots) {
    return ALL.stream().filter(key -> slots.contains(key.slot)).toList();
  }

  List<String> names() {
    return kind == Kind.PAIR ? List.of(name, name + "2") : List.of(name);
  }

  @Override
  public String toString() {
    return name + " (slot " + slot + ")";
  }

  private static List<Key> inSlot(int slot) {
    String tag =
        IntStream.iterate(0, i -> i + 1)
            .mapToObj(i -> "{" + i + "}")
            .filter(candidate -> KeySlot.of(candidate.getBytes(UTF_8)) == slot)
            .findFirst()
            .orElseThrow();
    return Arrays.stream(Kind.values()).map(kind -> new Key(tag + kind, slot, kind)).toList();
  }
}
