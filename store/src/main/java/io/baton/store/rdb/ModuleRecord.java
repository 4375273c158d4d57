package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;

/**
 * What a module saves beside its keys. A server writes one merely for having the module loaded.
 * Each value states its kind, so the record can be passed over without the module.
 */
final class ModuleRecord {
  private static final String NAME_LETTERS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  private static final int NAME_LENGTH = 9;
  private static final int LETTER_BITS = 6;

  private static final int END = 0;
  private static final int SIGNED = 1;
  private static final int UNSIGNED = 2;
  private static final int FLOAT = 3;
  private static final int DOUBLE = 4;
  private static final int STRING = 5;

  private final String module;
  private final StringDecoder decoder = new StringDecoder();
  private final ByteSink string = new ByteSink();
  private boolean inString;

  ModuleRecord(RdbInput in) throws RdbException {
    module = readName(in);
  }

  /** The name under which a module registers its type is packed into a number, above a version. */
  static String readName(RdbInput in) throws RdbException {
    long id = in.readLength();
    StringBuilder name = new StringBuilder();
    for (int i = 0; i < NAME_LENGTH; i++) {
      name.append(
          NAME_LETTERS.charAt((int) ((id << (i * LETTER_BITS)) >>> (Long.SIZE - LETTER_BITS))));
    }
    return name.toString();
  }

  String module() {
    return module;
  }

  /** Passes over one item, as {@link RdbParser#advance} does. Returns whether that was the last. */
  boolean advance(RdbInput in) throws RdbException {
    if (inString) {
      inString = !decoder.advance(in, string);
      if (string.size() > 2 * StringDecoder.WINDOW_BYTES) {
        string.discard(string.size() - StringDecoder.WINDOW_BYTES);
      }
      return false;
    }
    int kind = in.readByte();
    switch (kind) {
      case END -> {}
      case SIGNED, UNSIGNED -> in.readLength();
      case FLOAT -> in.take(Float.BYTES);
      case DOUBLE -> in.take(Double.BYTES);
      case STRING -> {
        string.clear();
        inString = true;
      }
      default -> throw in.error("a damaged record of the module " + module);
    }
    return kind == END;
  }
}
