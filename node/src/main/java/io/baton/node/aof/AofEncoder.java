package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.store.Store;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Spool;
import java.util.zip.CRC32C;

/**
 * Turns writes into the bytes of an increment. Between the commands it puts notes, which other
 * servers take for comments, so that {@link AofPosition} can tell at any byte where in the
 * replication stream the node stood, and {@link Checksums} whether a byte has changed.
 */
final class AofEncoder {
  private static final long ASIDE = -1;
  private final RopeSink sink =
      new RopeSink() {
        @Override
        public void write(byte[] bytes, int offset, int length) {
          if (inTransaction) {
            transaction.write(bytes, offset, length);
          } else {
            ready.write(bytes, offset, length);
            crc.update(bytes, offset, length);
            unsealed = true;
          }
        }

        @Override
        public void write(SharedString string) {
          if (inTransaction) {
            transaction.write(string);
          } else {
            ready.write(string);
            RopeSink.copy(string, string.length(), crc::update);
            unsealed = true;
          }
        }
      };

  private final RespWriter writer = new RespWriter(sink::write);
  private final CRC32C crc = new CRC32C();
  private final Clock clock;

  /** What may be written once it is under a checksum. */
  private final Spool ready;

  /** What follows that, and may not be written until its transaction has ended. */
  private final Spool transaction;

  private boolean inTransaction;
  private boolean unsealed;

  /** Adding has failed in the middle of a command. */
  private boolean torn;

  private boolean timeNoted;
  private long stampedSecond;
  private boolean midTransaction;

  /** What a reader has made of the bytes so far. */
  private String history = "";

  private long offset = ASIDE;
  private int database = -1;

  AofEncoder(Clock clock, Store store) {
    this.ready = store.newEssentialSpool();
    this.transaction = store.newEssentialSpool();
    this.clock = clock;
  }

  /** Says whether what is added next belongs to a transaction that has not ended with it. */
  void setInTransaction(boolean open) {
    inTransaction = open;
    if (!open && transaction.bytes() > 0) {
      torn = true;
      transaction.writeTo(sink);
      torn = false;
      transaction.clear();
    }
  }

  /** Notes that the file is up to date at this time. */
  void noteTime() {
    seal();
    put(Checksums.timeNote(clock.wallMillis()));
    timeNoted = true;
  }

  /** Adds the note by which valkey-check-aof cuts a file at a time, once a second. */
  void stamp() {
    long second = clock.wallMillis() / 1000;
    if (second != stampedSecond && !midTransaction) {
      stampedSecond = second;
      // A file that is cut here still has all its writes under a checksum.
      seal();
      put(("#TS:" + second + "\r\n").getBytes(US_ASCII));
    }
  }

  /** Adds commands that stand at this place in the replication stream. */
  void streamed(String history, long offset, int database, RopeSlice commands) {
    mark(history, offset, database);
    add(commands);
    this.offset += commands.totalBytes();
  }

  /** Adds a writable replica's own command. */
  void aside(int database, RopeSlice command) {
    if (offset != ASIDE || database != this.database) {
      offset = ASIDE;
      note(AofPosition.ASIDE, database);
    }
    add(command);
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
    stampedSecond = 0;
    history = "";
    offset = ASIDE;
    database = -1;
  }

  long size() {
    return ready.bytes() + transaction.bytes();
  }

  /** Puts a checksum after all but an open transaction, and gives all up to its end. */
  Spool seal() {
    if (torn) {
      clear();
    }
    if (unsealed) {
      byte[] note = Checksums.sumNote(crc);
      ready.write(note, 0, note.length);
      crc.reset();
      unsealed = false;
    }
    return ready;
  }

  void clear() {
    ready.clear();
    transaction.clear();
    unsealed = false;
  }

  private void note(String text, int selected) {
    if (!timeNoted) {
      noteTime();
    }
    put((AofPosition.PREFIX + AofPosition.VERSION + " " + text + "\r\n").getBytes(US_ASCII));
    if (selected != database) {
      database = selected;
      writer.array(2);
      writer.bulk("SELECT");
      writer.bulk(selected);
      writer.flush();
    }
  }

  private void add(RopeSlice commands) {
    torn = true;
    commands.writeTo(sink);
    torn = false;
    midTransaction = inTransaction;
  }

  private void put(byte[] bytes) {
    sink.write(bytes, 0, bytes.length);
  }
}
