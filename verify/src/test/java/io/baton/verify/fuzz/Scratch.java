package io.baton.verify.fuzz;

import io.baton.node.aof.LogParser;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import io.baton.store.shared.Splices;
import java.util.ArrayList;
import java.util.List;

/** A store for one input of the fuzzer. */
final class Scratch implements RdbReader.Target, LogParser.Contents, AutoCloseable {
  private static final Key KEY = Key.of(new byte[] {'k'}, 0);

  private final Store store = new Store(1, 2);
  private final Keyspace keys = store.newKeyspace(1);

  void restore(byte[] payload) throws RdbException {
    Dump.restore(Slice.of(payload), keys, KEY, Keyspace.NO_DEADLINE);
  }

  /** Whatever was accepted must be fit to write, and to read again. */
  void requireItSurvivesADump() {
    List<byte[]> payloads = new ArrayList<>();
    keys.scan(0, 1000, entry -> payloads.add(Dump.serialize(entry)));
    for (byte[] payload : payloads) {
      try {
        restore(payload);
      } catch (RdbException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Override
  public int slotOf(byte[] bytes, int offset, int length) {
    return 0;
  }

  @Override
  public Keyspace database(int index) {
    return keys;
  }

  @Override
  public void aux(String name, Bytes value) {}

  @Override
  public void library(byte[] code) {}

  @Override
  public RdbReader snapshot() {
    return new RdbReader(this);
  }

  @Override
  public void snapshotEnded() {}

  @Override
  public void commands(byte[] bytes, int from, int to, Splices splices, long fileOffset) {}

  @Override
  public void close() {
    store.close();
  }
}
