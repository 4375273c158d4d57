package io.baton.node.command.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.protocol.Numbers;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and spells the IDs of entries. */
final class StreamIds {
  private static final int MAX_TEXT_BYTES = 127;
  private static final long MAX_BEFORE_LAST_DIGIT = Long.divideUnsigned(-1, 10);

  private StreamIds() {}

  /** An ID whose sequence may be left out, and is then zero. */
  static StreamId exact(Call call, int position) {
    return valid(parse(call.arg(position), 0, 0));
  }

  /** Every argument from a position to the end. All are checked before any is used. */
  static List<StreamId> exactFrom(Call call, int first) {
    return exactFrom(call, first, call.count() - first);
  }

  /** The same, for so many arguments. */
  static List<StreamId> exactFrom(Call call, int first, int count) {
    for (int at = first; at < first + count; at++) {
      var _ = exact(call, at);
    }
    return call.parseEach(first, at -> exact(call, at)).subList(0, count);
  }

  /** Like {@link #exact}, but null for anything that is no ID. */
  static @Nullable StreamId exactOrNull(Call call, int position) {
    return parse(call.arg(position), 0, 0);
  }

  /** Also takes {@code -} and {@code +} for the least and the greatest ID. */
  static StreamId orExtreme(Call call, int position, long missingSequence) {
    if (call.is(position, "-")) {
      return StreamId.ZERO;
    }
    return call.is(position, "+")
        ? StreamId.MAX
        : valid(parse(call.arg(position), 0, missingSequence));
  }

  /** The least ID of a range. A parenthesis excludes the ID that follows it. */
  static StreamId rangeStart(Call call, int position) {
    if (!isExclusive(call.arg(position))) {
      return orExtreme(call, position, 0);
    }
    StreamId excluded = valid(parse(call.arg(position), 1, 0));
    if (excluded.equals(StreamId.MAX)) {
      throw new CommandException("ERR invalid start ID for the interval");
    }
    return excluded.next();
  }

  static StreamId rangeEnd(Call call, int position) {
    if (!isExclusive(call.arg(position))) {
      return orExtreme(call, position, -1);
    }
    StreamId excluded = valid(parse(call.arg(position), 1, -1));
    if (excluded.equals(StreamId.ZERO)) {
      throw new CommandException("ERR invalid end ID for the interval");
    }
    return excluded.previous();
  }

  /** For {@code millis-*}, those milliseconds with sequence zero. Null for any other form. */
  static @Nullable StreamId withOpenSequence(Slice text) {
    int dash = text.offset() + text.length() - 2;
    boolean open =
        text.length() > 2
            && dashIn(text.array(), text.offset(), dash + 1) == dash
            && text.array()[dash + 1] == '*';
    return open
        ? valid(parse(new Slice().set(text.array(), text.offset(), text.length() - 2), 0, 0))
        : null;
  }

  static Slice spell(StreamId id) {
    if (id.millis() < 0 || id.sequence() < 0) {
      return Slice.of(id.toString().getBytes(US_ASCII));
    }
    byte[] text = new byte[Numbers.length(id.millis()) + 1 + Numbers.length(id.sequence())];
    int dash = Numbers.format(id.millis(), text, 0);
    text[dash] = '-';
    Numbers.format(id.sequence(), text, dash + 1);
    return Slice.of(text);
  }

  private static boolean isExclusive(Slice text) {
    return text.length() > 1 && text.array()[text.offset()] == '(';
  }

  private static StreamId valid(@Nullable StreamId id) {
    if (id == null) {
      throw new CommandException("ERR Invalid stream ID specified as stream command argument");
    }
    return id;
  }

  private static @Nullable StreamId parse(Slice text, int skipped, long missingSequence) {
    if (text.length() - skipped > MAX_TEXT_BYTES) {
      return null;
    }
    byte[] bytes = text.array();
    int start = text.offset() + skipped;
    int end = text.offset() + text.length();
    int dash = dashIn(bytes, start, end);
    try {
      long sequence = dash == end ? missingSequence : unsigned(bytes, dash + 1, end);
      return new StreamId(unsigned(bytes, start, dash), sequence);
    } catch (NumberFormatException _) {
      return null;
    }
  }

  private static int dashIn(byte[] bytes, int start, int end) {
    int at = start;
    while (at < end && bytes[at] != '-') {
      at++;
    }
    return at;
  }

  /** Like Valkey, it allows leading spaces, a plus sign and leading zeros. */
  private static long unsigned(byte[] bytes, int start, int end) {
    int at = start;
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    at += at < end && bytes[at] == '+' ? 1 : 0;
    boolean sound = at < end;
    long value = 0;
    for (; sound && at < end; at++) {
      int digit = bytes[at] - '0';
      sound = digit >= 0 && digit <= 9 && Long.compareUnsigned(value, MAX_BEFORE_LAST_DIGIT) <= 0;
      long shifted = value * 10;
      value = shifted + digit;
      sound &= Long.compareUnsigned(value, shifted) >= 0;
    }
    if (!sound) {
      throw new NumberFormatException();
    }
    return value;
  }
}
