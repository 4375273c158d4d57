package io.baton.node.snapshot;

import io.baton.node.Node;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.rdb.RdbException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads the data file at start-up. */
public final class DataFileReader implements FileFeed.Reader {
  private final Node node;
  private final SnapshotLoad load;
  private final Consumer<@Nullable Position> onLoaded;
  private long fileBytes;

  /** Calls back once the data is in the node, with its place in the stream, or fails the host. */
  public DataFileReader(Node node, Consumer<@Nullable Position> onLoaded) {
    this.node = node;
    this.load = new SnapshotLoad(node);
    this.onLoaded = onLoaded;
  }

  public void start() {
    new FileFeed(node, node.saver().worker(), node.saver().file(), this).start(this::install);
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

  private void install() {
    node.install(load);
    onLoaded.accept(load.position());
  }
}
