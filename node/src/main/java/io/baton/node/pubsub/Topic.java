package io.baton.node.pubsub;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.Glob;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a client can subscribe to. Its order keeps a map fast when hashes collide. */
public final class Topic implements Comparable<Topic> {
  /** The three kinds share no names. Each has a prefix in its commands and messages. */
  public enum Kind {
    CHANNEL(""),
    PATTERN("p"),
    SHARD_CHANNEL("s");

    private final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }

    /** This kind's form of a word such as {@code subscribe} or {@code message}. */
    public String word(String plain) {
      return prefix + plain;
    }

    byte[] messageWord() {
      return word("message").getBytes(US_ASCII);
    }
  }

  private final Kind kind;
  private final byte[] name;

  public Topic(Kind kind, byte[] name) {
    this.kind = kind;
    this.name = name;
  }

  public static Topic channel(boolean sharded, byte[] name) {
    return new Topic(sharded ? Kind.SHARD_CHANNEL : Kind.CHANNEL, name);
  }

  public Kind kind() {
    return kind;
  }

  public byte[] name() {
    return name;
  }

  /** Whether this pattern takes in a channel. */
  public boolean matches(Topic channel) {
    return new Glob(name).matches(channel.name);
  }

  @Override
  public int compareTo(Topic other) {
    return kind != other.kind ? kind.compareTo(other.kind) : Arrays.compare(name, other.name);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Topic topic && compareTo(topic) == 0;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(name);
  }
}
