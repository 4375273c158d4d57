package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.store.bytes.ByteSink;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Turns writes into the bytes of an increment. Between the commands it puts notes, which other
 * servers take for comments, so that {@link AofPosition} can tell at any byte where in the
 * replication stream the node stood, and {@link Checksums} whether a byte has changed.
 */
final class AofEncoder {
  private static final long ASIDE = -1;
  private static final int NONE = -1;
  private static final int RETAINED_BYTES = 4 << 20;

  private final RespWriter writer = new RespWriter(this::put);
  private final CRC32C crc = new CRC32C();
  private final Clock clock;
  private ByteSink bytes = new ByteSink();

  /** How many of the bytes are under a checksum, and so ready to be written. */
  private int sealedBytes;

  private int transactionStart = NONE;
  private boolean timeNoted;

  /** What a reader has made of the bytes so far. */
  private String history = "";

  private long offset = ASIDE;
  private int database = -1;

  AofEncoder(Clock clock) {
    this.clock = clock;
  }

  /** Says whether what is added next belongs to a transaction that has not ended with it. */
  void setInTransaction(boolean open) {
    if (!open) {
      transactionStart = NONE;
    } else if (transactionStart == NONE) {
      transactionStart = bytes.size();
    }
  }

  /** Notes that the file is up to date at this time. */
  void noteTime() {
    seal();
    bytes.put(Checksums.timeNote(clock.wallMillis()));
    timeNoted = true;
  }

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
      note(AofPosition.ASIDE, database);
    }
    put(command, from, length);
  }

  /** Notes a place in the stream, unless a reader would have arrived there anyway. */
  void mark(String history, long offset, int database) {
    boolean renamed = !history.equals(this.history);
    if (renamed || offset != this.offset || database != this.database) {
      this.history = history;
      this.offset = offset;
      note(
          AofPosition.AT + " " + offset + " " + database + (renamed ? " " + history : ""),
          database);
    }
  }

  /** Says that what follows may begin a file, whose reader knows nothing yet. */
  void beginFile() {
    timeNoted = false;
    history = "";
    offset = ASIDE;
    database = -1;
  }

  int size() {
    return bytes.size();
  }

  byte[] array() {
    return bytes.array();
  }

  /** Puts a checksum after all but an open transaction, and gives the length up to its end. */
  int seal() {
    int end = transactionStart == NONE ? bytes.size() : transactionStart;
    if (end > sealedBytes) {
      crc.reset();
      crc.update(bytes.array(), sealedBytes, end - sealedBytes);
      byte[] transaction = Arrays.copyOfRange(bytes.array(), end, bytes.size());
      bytes.truncate(end);
      bytes.put(Checksums.sumNote(crc));
      sealedBytes = bytes.size();
      transactionStart = transactionStart == NONE ? NONE : sealedBytes;
      bytes.put(transaction);
    }
    return sealedBytes;
  }

  void dropSealed() {
    bytes.discard(sealedBytes);
    sealedBytes = 0;
    transactionStart = transactionStart == NONE ? NONE : 0;
    if (bytes.size() == 0 && bytes.array().length > RETAINED_BYTES) {
      bytes = new ByteSink();
    }
  }

  private void note(String text, int selected) {
    if (!timeNoted) {
      noteTime();
    }
    bytes.put((AofPosition.PREFIX + AofPosition.VERSION + " " + text + "\r\n").getBytes(US_ASCII));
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
