package io.baton.node.migrate;

import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.KeyName;
import io.baton.node.host.Environment;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The MIGRATE commands under way, at most one for each client, and the keys that they hold. */
public final class Transfers {
  private final Environment environment;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final TargetLinks links;

  /** A name is held in every database, since MOVE and COPY reach from one into another. */
  private final Map<KeyName, Hold> held = new LinkedHashMap<>();

  public Transfers(Environment environment, Dataset dataset, ReplicationStream stream) {
    this.environment = environment;
    this.dataset = dataset;
    this.stream = stream;
    this.links = new TargetLinks(environment);
  }

  /** Starts a transfer of keys that no other holds. It ends with MIGRATE's reply. */
  public void start(Order order, Consumer<Reply> onEnd) {
    Hold hold = dataset.holds().unplaced();
    List<KeyName> names = order.keys().stream().map(Transfers::inAnyDatabase).toList();
    names.forEach(name -> held.put(name, hold));
    Consumer<Reply> release =
        reply -> {
          names.forEach(held::remove);
          hold.release();
          onEnd.accept(reply);
        };
    new Transfer(environment.scheduler(), dataset, stream, links, order, release).start();
  }

  public int idleLinks() {
    return links.idleCount();
  }

  public boolean isIdle() {
    return held.isEmpty();
  }

  /** The hold that a write to these keys must wait for, if any. */
  public @Nullable Hold holdOn(List<KeyName> keys) {
    for (KeyName key : keys) {
      Hold hold = held.get(inAnyDatabase(key));
      if (hold != null) {
        return hold;
      }
    }
    return null;
  }

  /** The hold that a write to every key must wait for first. There must be one. */
  public Hold oldestHold() {
    return held.values().iterator().next();
  }

  public boolean holdsKeysIn(SlotSet slots) {
    return held.keySet().stream().anyMatch(key -> slots.contains(key.slot()));
  }

  private static KeyName inAnyDatabase(KeyName name) {
    return name.database() == 0 ? name : new KeyName(0, name.key());
  }
}
