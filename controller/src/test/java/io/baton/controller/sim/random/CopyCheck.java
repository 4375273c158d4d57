package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares the keys of a primary with its slots, and with the keys of its replicas. */
record CopyCheck(Simulation sim, Verdict verdict) {
  void check(SimNode primary, List<SimNode> replicas, SlotSet owned) {
    contentOf(primary, owned); // Finds stray keys in a shard without replicas too.
    for (SimNode replica : replicas) {
      replica.run("READONLY");
      sim.pollUntil("both are read at one instant", () -> compare(primary, replica, owned));
    }
  }

  /** Returns false if a node held a command, since a key may have expired meanwhile. */
  private boolean compare(SimNode primary, SimNode replica, SlotSet owned) {
    long began = sim.clock().millis();
    Map<String, String> content = contentOf(primary, owned);
    Map<String, String> copy = contentOf(replica, owned);
    boolean atOnce = sim.clock().millis() == began;
    if (atOnce && !copy.equals(content)) {
      verdict.violated(
          Invariant.REPLICAS_EQUAL_THEIR_PRIMARIES,
          replica + " has " + copy + ", and its primary " + content);
    }
    return atOnce;
  }

  private Map<String, String> contentOf(SimNode node, SlotSet owned) {
    List<String> own = Key.in(owned).stream().flatMap(key -> key.names().stream()).toList();
    Map<String, String> content = new TreeMap<>();
    for (Reply listed : node.run("KEYS *").asList()) {
      String name = listed.asText();
      if (own.contains(name)) {
        content.put(name, node.call("GET", name) + " until " + node.call("PEXPIRETIME", name));
      } else {
        verdict.violated(Invariant.KEYS_ARE_ONLY_ON_THEIR_OWNERS, node + " lists " + name);
      }
    }
    return content;
  }
}
