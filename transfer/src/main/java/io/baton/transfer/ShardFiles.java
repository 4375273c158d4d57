package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;

import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.store.Entry;
import io.baton.transfer.Differences.State;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** The data files of one shard, from which only the keys in its slots are imported. */
final class ShardFiles {
  private final DataFiles files;
  private final SlotSet slots;
  private final Inventory inventory = new Inventory();

  ShardFiles(DataFiles files, SlotSet slots) {
    this.files = files;
    this.slots = slots;
  }

  /** Reads the files through, so that damage shows before anything is written. */
  Inventory check(Deployment target, Consumer<String> notes) throws IOException {
    files.read(inventory, inventory).ifPresent(tail -> notes.accept(tail + ", which is left out."));
    Path file = files.parts().getLast();
    if (inventory.movesSlots()) {
      throw new IOException(
          file
              + " has a move of slots; write it anew with BGREWRITEAOF or BGSAVE once no slot is"
              + " moving, or import the live node");
    }
    target.requireDatabase(inventory.highestDatabase(), target.primaryOf(0));

    if (inventory.mayRenewDeadlines() && !PrimaryConnections.canSuspendExpiry(target)) {
      throw new IOException(
          file
              + " has deadlines and logged writes, and the target would expire keys before their"
              + " renewals arrive; give a Valkey target import-mode yes, or start a server on the"
              + " file and import that");
    }
    return inventory;
  }

  void copy(PrimaryConnections target, TargetContents existing, LongAdder copied)
      throws IOException {
    Forwarder forwarder = new Forwarder(target, slots, existing);
    files.read(
        new KeyCopier(target, forwarder, copied),
        new DataFiles.Commands() {
          @Override
          public void partBegins() {
            forwarder.select(0);
          }

          @Override
          public void take(Request request) throws IOException, ProtocolException {
            forwarder.forward(request);
          }
        });
    target.drain();
  }

  /** Compares a snapshot with the target, over the connections that keep its keys from expiring. */
  void verify(PrimaryConnections target, Differences differences) throws IOException {
    try (Fingerprint fingerprint = new Fingerprint()) {
      files.read(
          (database, entry) -> compare(target, database, entry, fingerprint, differences), _ -> {});
      target.drain();
    }
  }

  private void compare(
      PrimaryConnections target,
      int database,
      Entry entry,
      Fingerprint fingerprint,
      Differences differences)
      throws IOException {
    byte[] key = entry.key().toArray();
    if (!slots.contains(inventory.layout().slotOf(database, key))) {
      return;
    }
    State saved = new State(fingerprint.of(entry), entry.deadline());
    long[] value = new long[1];
    differences.countCompared(1);
    target.send(database, key, command("DUMP", key), dump -> value[0] = fingerprint.of(dump));
    target.send(
        database,
        key,
        command("PEXPIRETIME", key),
        time -> {
          State copy = new State(value[0], time.asLong());
          boolean expired = saved.deadline() >= 0 && saved.deadline() <= System.currentTimeMillis();
          if (!copy.equals(saved) && !expired) {
            differences.add(database, key, saved, copy);
          }
        });
  }
}
