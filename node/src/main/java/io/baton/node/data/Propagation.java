package io.baton.node.data;

import io.baton.protocol.Numbers;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.Splices;
import java.util.Arrays;

/**
 * The one exit of every write. A write leaves as a command that has the same effect wherever and
 * whenever it is applied: with absolute deadlines, and with expiry spelled out as a delete.
 */
public final class Propagation {
  /** The slot of an effect that has no keys and may touch any, as FLUSHALL does. */
  public static final int ALL_SLOTS = -1;

  /** The slot of an effect that touches no key at all, as FUNCTION LOAD does. */
  public static final int NO_SLOT = -2;

  private final Builder builder = new Builder();
  private Reader[] readers = {};
  private long count;
  private long messages;
  private int atomicDepth;
  private boolean atomicAnnounced;

  /** Where a script's write is to go, if not to both the append-only file and the replicas. */
  public enum Reach {
    LOG,
    REPLICAS,
    NEITHER
  }

  /** Takes each effect as a RESP command, which is lent for the call only. */
  public interface Reader {
    void read(int database, int slot, RopeSlice command);

    /** Takes a published message, which changes no data. */
    default void readMessage(int database, int slot, RopeSlice command) {
      read(database, slot, command);
    }

    /** Takes a write that a script has restricted. A slot that moves still needs it. */
    default void readRestricted(Reach reach, int database, int slot, RopeSlice command) {
      read(database, slot, command);
    }

    /** The effects that follow, up to {@link #atomicEnded}, must be applied as one. */
    default void atomicBegan() {}

    default void atomicEnded() {}

    /**
     * The data may have changed in a way that no effect tells, so no copy of it can be continued.
     */
    default void effectLost() {}
  }

  public void subscribe(Reader reader) {
    readers = Arrays.copyOf(readers, readers.length + 1);
    readers[readers.length - 1] = reader;
  }

  public void unsubscribe(Reader reader) {
    readers = Arrays.stream(readers).filter(other -> !other.equals(reader)).toArray(Reader[]::new);
  }

  /** How many effects have left. */
  public long count() {
    return count;
  }

  /** Begins a transaction or a script. They may nest. */
  public void beginAtomic() {
    atomicDepth++;
  }

  public void endAtomic() {
    atomicDepth--;
    if (atomicDepth == 0 && atomicAnnounced) {
      atomicAnnounced = false;
      for (Reader reader : readers) {
        reader.atomicEnded();
      }
    }
  }

  /** Whether the data may be halfway through a transaction or a script. */
  public boolean isInAtomic() {
    return atomicDepth > 0;
  }

  /** Whether the running transaction or script has changed anything yet. */
  public boolean hasWrittenInAtomic() {
    return atomicAnnounced;
  }

  /** Sends out a command that is RESP already. */
  public void emit(int database, int slot, RopeSlice command) {
    announce();
    for (Reader reader : readers) {
      reader.read(database, slot, command);
    }
  }

  /** The same, for a published message. */
  public void emitMessage(int database, int slot, RopeSlice command) {
    announce();
    messages++;
    for (Reader reader : readers) {
      reader.readMessage(database, slot, command);
    }
  }

  /** The same, for a write that a script has restricted. */
  public void emitRestricted(Reach reach, int database, int slot, RopeSlice command) {
    announce();
    for (Reader reader : readers) {
      reader.readRestricted(reach, database, slot, command);
    }
  }

  /** Says that a write has failed at an unknown point. */
  public void effectLost() {
    count++;
    for (Reader reader : readers) {
      reader.effectLost();
    }
  }

  /** Whether effects are built at all. */
  public boolean hasReaders() {
    return readers.length > 0;
  }

  /** How many of the effects were writes. */
  long writeCount() {
    return count - messages;
  }

  private void announce() {
    count++;
    if (atomicDepth > 0 && !atomicAnnounced) {
      atomicAnnounced = true;
      for (Reader reader : readers) {
        reader.atomicBegan();
      }
    }
  }

  /** Begins a command. Nothing may be looked up until it is emitted: that could expire a key. */
  public Builder begin(int database, int slot, String command) {
    return builder.begin(database, slot).add(command);
  }

  /** A command in the making. While nobody reads effects, it does no work. */
  public final class Builder {
    /** The argument count is known last, so room for its line is left at the front. */
    private static final int COUNT_ROOM = 16;

    private static final int RETAINED_BYTES = 64 * 1024;

    private final Splices splices = new Splices();
    private final RopeSlice command = new RopeSlice();
    private byte[] buffer = new byte[256];
    private int size;
    private int arguments;
    private int database;
    private int slot;

    private Builder begin(int database, int slot) {
      this.database = database;
      this.slot = slot;
      splices.clear();
      size = COUNT_ROOM;
      arguments = 0;
      return this;
    }

    public Builder add(Bytes argument) {
      if (readers.length == 0) {
        return this;
      }
      int length = argument.length();
      if (length >= Shareable.MIN_BYTES && argument instanceof Shareable pages) {
        splices.add(place(length, 0), pages.share());
      } else {
        int at = place(length, length);
        argument.copyTo(0, buffer, at, length);
      }
      return this;
    }

    public Builder add(long number) {
      if (readers.length > 0) {
        int length = Numbers.length(number);
        int at = place(length, length);
        Numbers.format(number, buffer, at);
      }
      return this;
    }

    /** Adds an ASCII word. */
    public Builder add(String word) {
      if (readers.length > 0) {
        int at = place(word.length(), word.length());
        for (int i = 0; i < word.length(); i++) {
          buffer[at + i] = (byte) word.charAt(i);
        }
      }
      return this;
    }

    public void emit() {
      Propagation.this.emit(database, slot, finish());
      release();
    }

    public void emitAsMessage() {
      emitMessage(database, slot, finish());
      release();
    }

    private RopeSlice finish() {
      int start = COUNT_ROOM - Numbers.length(arguments) - 3;
      line('*', arguments, start);
      return command.set(buffer, start, size, splices);
    }

    private void release() {
      splices.clear();
      if (buffer.length > RETAINED_BYTES) {
        buffer = new byte[RETAINED_BYTES];
        command.set(buffer, 0, 0, splices);
      }
    }

    /**
     * Frames an argument of this length, and returns where those of its bytes belong that are
     * copied.
     */
    private int place(int length, int copied) {
      int needed = Math.addExact(size, copied + Numbers.MAX_LONG_LENGTH);
      if (needed > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.max(needed, size + size / 2));
      }
      int content = line('$', length, size);
      size = crlf(content + copied);
      arguments++;
      return content;
    }

    private int line(char type, int number, int at) {
      buffer[at] = (byte) type;
      return crlf(Numbers.format(number, buffer, at + 1));
    }

    private int crlf(int at) {
      buffer[at] = '\r';
      buffer[at + 1] = '\n';
      return at + 2;
    }
  }
}
