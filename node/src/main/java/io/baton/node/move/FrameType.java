package io.baton.node.move;

import io.baton.protocol.resp.ProtocolException;

/** The forms in which data travels: from source to target, and on to the target's replicas. */
enum FrameType {
  /** Keys as they were when their slot was frozen, a large one in several parts. */
  PIECES('P'),

  /** Whole commands that changed a slot after it was frozen. */
  WRITES('W'),
  /** Entries of a {@code ScriptFeed}. Scripts and libraries are not staged, but take effect. */
  SCRIPTS('S'),
  /** All of the source's libraries, as FUNCTION DUMP gives them. */
  LIBRARIES('L');

  final byte code;

  FrameType(char code) {
    this.code = (byte) code;
  }

  static FrameType of(byte code) throws ProtocolException {
    for (FrameType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    throw new ProtocolException("unknown kind of data: " + code);
  }
}
