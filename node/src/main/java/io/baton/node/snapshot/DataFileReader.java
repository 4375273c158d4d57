package io.baton.node.snapshot;

import io.baton.node.stream.Position;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.rdb.RdbException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads the data file at start-up. */
final class DataFileReader implements FileFeed.Reader {

  private final SnapshotLoad load;
  private final Consumer<@Nullable Position> onLoaded;
  private long fileBytes;

  DataFileReader(SnapshotLoad load, Consumer<@Nullable Position> onLoaded) {
    this.load = load;
    this.onLoaded = onLoaded;
  }

  @Override
  public void read(byte[] chunk, int length) throws RdbException {
    fileBytes += length;
    if (!load.reader().finished()) {
      load.reader().feed(chunk, 0, length);
    }
  }

  @Override
  public void ended() throws ProtocolException {
    if (!load.reader().finished()) {
      throw new ProtocolException("the file is cut short at byte " + fileBytes);
    }
    install();
  }

  void install() {
    load.install();
    onLoaded.accept(load.position());
  }
}
