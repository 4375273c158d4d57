package io.baton.node.command.stream;

import io.baton.node.call.Call;
import io.baton.store.scratch.ScratchLongs;
import io.baton.store.stream.StreamId;

/** As many IDs as a stream may have, off the heap. */
final class IdList implements AutoCloseable {
  private final ScratchLongs halves;

  IdList(Call call) {
    halves = new ScratchLongs(call.database().keyspace().store());
  }

  long size() {
    return halves.size() / 2;
  }

  void add(StreamId id) {
    halves.add(id.millis());
    halves.add(id.sequence());
  }

  StreamId get(long index) {
    return new StreamId(halves.get(2 * index), halves.get(2 * index + 1));
  }

  @Override
  public void close() {
    halves.close();
  }
}
