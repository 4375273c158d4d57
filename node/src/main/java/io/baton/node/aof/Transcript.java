package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.RespWriter;
import io.baton.store.ByteSink;

/**
 * Turns writes into the bytes of an increment. Between the commands it puts notes, which other
 * servers take for comments, so that {@link Bookmark} can tell at any byte where in the replication
 * stream the node stood.
 */
final class Transcript {
  private static final long ASIDE = -1;

  private final RespWriter writer = new RespWriter(this::put);
  private ByteSink bytes = new ByteSink();

  /** What a reader has made of the bytes so far. */
  private String history = "";

  private long offset = ASIDE;
  private int database = -1;

  /** Adds commands that stand at this place in the replication stream. */
  void streamed(String history, long offset, int database, byte[] commands, int from, int length) {
    mark(history, offset, database);
    put(commands, from, length);
    this.offset += length;
  }

  /** Adds a writable replica's own command. */
  void aside(int database, byte[] command, int from, int length) {
    if (offset != ASIDE || database != this.database) {
      offset = ASIDE;
      note(Bookmark.ASIDE, database);
    }
    put(command, from, length);
  }

  /** Notes a place in the stream, unless a reader would have arrived there anyway. */
  void mark(String history, long offset, int database) {
    boolean renamed = !history.equals(this.history);
    if (renamed || offset != this.offset || database != this.database) {
      this.history = history;
      this.offset = offset;
      note(Bookmark.AT + " " + offset + " " + database + (renamed ? " " + history : ""), database);
    }
  }

  /** Says that what follows may begin a file, whose reader knows nothing yet. */
  void beginFile() {
    history = "";
    offset = ASIDE;
    database = -1;
  }

  int size() {
    return bytes.size();
  }

  /** Gives the bytes so far, and goes on in an empty buffer. */
  ByteSink swap(ByteSink empty) {
    ByteSink taken = bytes;
    bytes = empty;
    return taken;
  }

  private void note(String text, int selected) {
    bytes.put((Bookmark.PREFIX + Bookmark.VERSION + " " + text + "\r\n").getBytes(US_ASCII));
    if (selected != database) {
      database = selected;
      writer.array(2);
      writer.bulk("SELECT");
      writer.bulk(selected);
      writer.flush();
    }
  }

  private void put(byte[] source, int from, int length) {
    bytes.put(source, from, length);
  }
}
