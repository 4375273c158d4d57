package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;

/** The RDB format's numbers, and how it writes lengths and strings. */
final class Rdb {
  /** Since version 11 the two have given the same type numbers different meanings. */
  enum Dialect {
    REDIS,
    VALKEY;

    static Dialect of(int version) {
      return version == VALKEY_VERSION ? VALKEY : REDIS;
    }
  }

  /** The newest version that both Valkey and Redis load. */
  static final int VERSION = 11;

  static final int NEWEST_REDIS_VERSION = 14;
  static final int VALKEY_VERSION = 80;

  static final int TYPE_STRING = 0;

  static final int TYPE_EARLY_MODULE = 6;
  static final int TYPE_MODULE = 7;
  private static final int REDIS_TYPE_ARRAY = 28;
  static final int VALKEY_SLOT_IMPORT = 243;
  static final int SLOT_INFO = 244;
  static final int FUNCTION = 245;
  static final int MODULE_AUX = 247;
  static final int IDLE = 248;
  static final int FREQUENCY = 249;
  static final int AUX = 250;
  static final int RESIZE_DATABASE = 251;
  static final int DEADLINE_MILLIS = 252;
  static final int DEADLINE_SECONDS = 253;
  static final int SELECT_DATABASE = 254;
  static final int EOF = 255;

  // The first byte of a length. One below LENGTH_14 is the length itself.
  static final int LENGTH_14 = 0x40;
  static final int LENGTH_32 = 0x80;
  static final int LENGTH_64 = 0x81;

  // What may stand in place of a string's length.
  static final int STRING_INT_8 = 0xc0;
  static final int STRING_INT_16 = 0xc1;
  static final int STRING_INT_32 = 0xc2;
  static final int STRING_LZF = 0xc3;

  /** Valkey's auxiliary field before a slot's keys: the slot, its keys, and those that expire. */
  static final String SLOT_INFO_FIELD = "slot-info";

  private Rdb() {}

  static boolean isKnownVersion(int version) {
    return (version >= 1 && version <= NEWEST_REDIS_VERSION) || version == VALKEY_VERSION;
  }

  /** The number of a type that Baton lacks, with its name if that is known. */
  static String describeType(int type, int version) {
    return type
        + (type == REDIS_TYPE_ARRAY && Dialect.of(version) == Dialect.REDIS ? " (an array)" : "");
  }

  /** The length is unsigned. */
  static void putLength(ByteSink out, long length) {
    if (length >>> 6 == 0) {
      out.putByte((int) length);
    } else if (length >>> 14 == 0) {
      out.putLittleEndian(Short.reverseBytes((short) (LENGTH_14 << 8 | length)), Short.BYTES);
    } else if (length >>> 32 == 0) {
      out.putByte(LENGTH_32);
      out.putLittleEndian(Integer.reverseBytes((int) length), Integer.BYTES);
    } else {
      out.putByte(LENGTH_64);
      out.putLittleEndian(Long.reverseBytes(length), Long.BYTES);
    }
  }

  static void putString(ByteSink out, Bytes string) {
    putLength(out, string.length());
    out.put(string, 0, string.length());
  }
}
