package io.baton.cluster.wire;

import io.baton.cluster.model.Address;

/** The layout of Valkey's bus packets. Numbers are big-endian, and text is padded with zeros. */
final class Wire {
  /** "RCmb". */
  static final int SIGNATURE = 0x52436d62;

  static final short VERSION = 1;

  // Every packet, even one with a light header, starts with signature, length, version and type.
  static final int PREFIX_BYTES = 16;
  static final int LENGTH_AT = 4;
  static final int VERSION_AT = 8;
  static final int TYPE_AT = 12;

  /** The shortest packet with a light header. */
  static final int LIGHT_BYTES = PREFIX_BYTES + 8;

  // The full header.
  static final int PORT_AT = 10;
  static final int GOSSIP_COUNT_AT = 14;
  static final int CURRENT_EPOCH_AT = 16;
  static final int EPOCH_AT = 24;
  static final int OFFSET_AT = 32;
  static final int SENDER_AT = 40;
  static final int SLOTS_AT = 80;
  static final int PRIMARY_AT = 2128;
  static final int IP_AT = 2168;
  static final int EXTENSION_COUNT_AT = 2214;
  static final int OTHER_PORT_AT = 2246;
  static final int BUS_PORT_AT = 2248;
  static final int FLAGS_AT = 2250;
  static final int STATE_AT = 2252;
  static final int MESSAGE_FLAGS_AT = 2253;
  static final int HEADER_BYTES = 2256;

  static final int IP_BYTES = Address.IP_BYTES;
  static final int GOSSIP_ENTRY_BYTES = 104;

  // Types of packet.
  static final short PING = 0;
  static final short PONG = 1;
  static final short MEET = 2;
  static final short FAIL = 3;
  static final short PUBLISH = 4;
  static final short VOTE_REQUEST = 5;
  static final short VOTE = 6;
  static final short UPDATE = 7;
  static final short FAILOVER_START = 8;
  static final short PUBLISH_SHARD = 10;
  static final short INTEREST = 11;
  static final short CONFIRMATION = 12;
  static final short CHALLENGE = 13;
  static final short PROOF = 14;
  static final short REGISTER = 15;

  // Modifiers of the type.
  static final int TYPE_MASK = 0xff;
  static final int LIGHT = 1 << 15;

  /** Baton's own. With a heartbeat's type, it is a repeat of the last one. */
  static final int OWN = 1 << 14;

  // Flags of a node.
  static final int PRIMARY = 1;
  static final int REPLICA = 1 << 1;
  static final int SUSPECTED = 1 << 2;
  static final int FAILED = 1 << 3;
  static final int MYSELF = 1 << 4;
  static final int NO_ADDRESS = 1 << 6;
  static final int TAKES_LIGHT_HEADERS = 1 << 11;

  /** Valkey assigns flags from the lowest bit up, and ignores those that it does not know. */
  static final int BATON = 1 << 15;

  /** In the last two bytes of a gossip entry, which Valkey leaves unused. */
  static final int AUTHENTICATED = 1 << 15;

  // Flags of a message.
  static final byte HAS_EXTENSIONS = 1 << 2;

  private Wire() {}
}
