package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reply as a client receives it. The conversions throw {@link IllegalStateException}, quoting the
 * reply, when it is of another kind.
 */
public sealed interface Reply {
  /** The text of a status, a bulk string or a number. */
  default String asText() {
    return switch (this) {
      case Status(String text) -> text;
      case Bulk bulk -> bulk.toString();
      case Int(long value) -> Long.toString(value);
      case Scalar(char _, String text) -> text;
      default -> throw unexpected("text");
    };
  }

  /** An integer, or text that is one. */
  default long asLong() {
    return this instanceof Int(long value) ? value : Long.parseLong(asText());
  }

  /** An aggregate's elements. A map gives each name followed by its value. */
  default List<Reply> asList() {
    if (this instanceof Aggregate aggregate) {
      return aggregate.elements();
    }
    throw unexpected("a list");
  }

  /** A map, or the list that stands for one in RESP2. */
  default Map<String, Reply> asMap() {
    List<Reply> elements = asList();
    Map<String, Reply> map = new LinkedHashMap<>();
    for (int i = 0; i + 1 < elements.size(); i += 2) {
      map.put(elements.get(i).asText(), elements.get(i + 1));
    }
    return map;
  }

  /** Whether this is an error with that code. */
  default boolean isError(ErrorCode code) {
    return this instanceof Failure failure && failure.code() == code;
  }

  private IllegalStateException unexpected(String wanted) {
    return new IllegalStateException("expected " + wanted + " but got " + this);
  }

  record Status(String text) implements Reply {}

  /** An error, whose message starts with its code. */
  record Failure(String message) implements Reply {
    public ErrorCode code() {
      return ErrorCode.of(message);
    }

    /** The message after its first word. */
    public String detail() {
      int space = message.indexOf(' ');
      return space < 0 ? "" : message.substring(space + 1);
    }
  }

  record Int(long value) implements Reply {}

  record Nil() implements Reply {}

  /** A RESP3 double, boolean, big number or verbatim string, with its type's byte. */
  record Scalar(char type, String text) implements Reply {}

  /** An array, set, map or push message, with its type's byte. */
  record Aggregate(char type, List<Reply> elements) implements Reply {}

  /** A bulk string. */
  final class Bulk implements Reply {
    private final byte[] bytes;

    public Bulk(byte[] bytes) {
      this.bytes = bytes;
    }

    public byte[] bytes() {
      return bytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bulk bulk && Arrays.equals(bytes, bulk.bytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
      return new String(bytes, UTF_8);
    }
  }
}
