package io.baton.node.script;

import io.baton.node.call.CommandException;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.ByteSink;
import java.nio.ByteBuffer;
import java.util.Iterator;

/**
 * Passes a cache's scripts on to another node, and later those that it has gained since. Each entry
 * is a byte for its kind, a length (4 bytes, big-endian) and a source.
 */
public final class ScriptFeed {
  private static final byte LOADED = 'L';
  private static final byte EVALUATED = 'E';
  private static final byte FLUSHED = 'F';
  private static final int HEADER_BYTES = 1 + Integer.BYTES;
  private static final int BATCH_BYTES = 64 * 1024;

  private final ScriptCache cache;
  private final boolean withFlushes;
  private long serial;
  private long flushes;

  /** A replica follows flushes. The target of a move does not, since it has scripts of its own. */
  public ScriptFeed(ScriptCache cache, boolean withFlushes) {
    this.cache = cache;
    this.withFlushes = withFlushes;
    this.flushes = cache.flushes();
  }

  /** How far it has got. */
  public long serial() {
    return serial;
  }

  public boolean hasNext() {
    return serial != cache.lastSerial() || owesFlush();
  }

  /** The next few entries. */
  public byte[] next() {
    ByteSink out = new ByteSink();
    if (owesFlush()) {
      flushes = cache.flushes();
      put(out, FLUSHED, "");
    }
    Iterator<Script> scripts = cache.since(serial).iterator();
    while (scripts.hasNext() && out.size() < BATCH_BYTES) {
      Script script = scripts.next();
      if (!script.withheld) {
        put(out, script.pinned ? LOADED : EVALUATED, script.source());
      }
      serial = script.serial;
    }
    if (!scripts.hasNext()) {
      serial = cache.lastSerial();
    }
    return out.toArray();
  }

  /** Passes over all that has happened so far. */
  void skip() {
    serial = cache.lastSerial();
    flushes = cache.flushes();
  }

  /** Applies the entries of another node's feed. */
  public static void apply(ByteBuffer entries, ScriptCache cache) throws ProtocolException {
    while (entries.hasRemaining()) {
      byte kind = entries.get();
      int length = entries.remaining() < Integer.BYTES ? -1 : entries.getInt();
      if (length < 0 || length > entries.remaining()) {
        throw new ProtocolException("a script is cut short");
      }
      byte[] source = new byte[length];
      entries.get(source);
      try {
        switch (kind) {
          case LOADED, EVALUATED -> cache.receive(LuaText.of(source), kind == LOADED);
          case FLUSHED -> cache.flush();
          default -> throw new ProtocolException("unknown kind of script: " + kind);
        }
      } catch (CommandException e) {
        throw new ProtocolException("a script is damaged: " + e.reply());
      }
    }
  }

  private boolean owesFlush() {
    return withFlushes && flushes != cache.flushes();
  }

  private static void put(ByteSink out, byte kind, String source) {
    out.put(ByteBuffer.allocate(HEADER_BYTES).put(kind).putInt(source.length()).array());
    out.put(LuaText.bytes(source));
  }
}
