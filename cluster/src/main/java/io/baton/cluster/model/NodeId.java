package io.baton.cluster.model;

import java.util.HexFormat;
import java.util.random.RandomGenerator;

/**
 * The name of a node or of a shard: 40 hex digits in lower case. Like Valkey, it takes any letter
 * in one that was made by hand.
 */
public record NodeId(String hex) implements Comparable<NodeId> {
  public static final int LENGTH = 40;

  public NodeId {
    if (!isValid(hex)) {
      throw new IllegalArgumentException("a node ID is 40 digits or lower-case letters");
    }
  }

  public static boolean isValid(String text) {
    boolean valid = text.length() == LENGTH;
    for (int i = 0; valid && i < LENGTH; i++) {
      char digit = text.charAt(i);
      valid = (digit >= '0' && digit <= '9') || (digit >= 'a' && digit <= 'z');
    }
    return valid;
  }

  public static NodeId random(RandomGenerator random) {
    byte[] bytes = new byte[LENGTH / 2];
    random.nextBytes(bytes);
    return new NodeId(HexFormat.of().formatHex(bytes));
  }

  /** Sixty-four bits that differ between IDs. */
  public long digest() {
    long digest = 0;
    for (int i = 0; i < LENGTH; i++) {
      digest = (digest ^ hex.charAt(i)) * 0x100000001b3L;
    }
    return digest;
  }

  @Override
  public int compareTo(NodeId other) {
    return hex.compareTo(other.hex);
  }

  @Override
  public String toString() {
    return hex;
  }
}
