package io.baton.node.command.string;

import static io.baton.store.Keyspace.NO_DEADLINE;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.baton.node.call.Call;
import io.baton.node.command.Typed;
import io.baton.node.data.Event;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.Kept;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.Shareable;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Takes a key's value as a string. */
final class Strings {
  private static final Bytes EMPTY = Slice.of(new byte[0]);

  private static final Event SET = Event.string("set");

  private Strings() {}

  static Bytes of(Entry entry) {
    return Typed.check(entry, ValueType.STRING).string();
  }

  /** An absent key reads as the empty string. */
  static Bytes orEmpty(@Nullable Entry entry) {
    return entry == null ? EMPTY : of(entry);
  }

  /** The value as it is now, or nothing if the key is absent. */
  static Kept keep(@Nullable Entry entry) {
    return Kept.of(entry == null ? null : of(entry));
  }

  /** The value is read in parts, since it may be long. */
  static boolean holds(@Nullable Entry entry, Slice expected) {
    if (entry == null || of(entry).length() != expected.length()) {
      return false;
    }
    Bytes value = of(entry);
    byte[] part = new byte[Math.min(value.length(), Shareable.MIN_BYTES)];
    for (int done = 0; done < value.length(); done += part.length) {
      int count = Math.min(value.length() - done, part.length);
      int from = expected.offset() + done;
      value.copyTo(done, part, 0, count);
      if (!Arrays.equals(part, 0, count, expected.array(), from, from + count)) {
        return false;
      }
    }
    return true;
  }

  /** The 64-bit XXH3 hash in hexadecimal, which clients also work out themselves. */
  static String digest(Bytes value) {
    HashStream64 hash = Hashing.xxh3_64().hashStream();
    RopeSink.copy(value, value.length(), hash::putBytes);
    return HexFormat.of().toHexDigits(hash.getAsLong());
  }

  /** Says that a key was set, and that it was given this deadline, if it is one. */
  static void changed(Call call, Key key, long newDeadline) {
    call.changed(key, SET);
    if (newDeadline != NO_DEADLINE) {
      call.changed(key, Event.EXPIRE);
    }
  }

  /** The deadline that a new value keeps. */
  static long deadlineOf(@Nullable Entry entry) {
    return entry == null ? NO_DEADLINE : entry.deadline();
  }
}
