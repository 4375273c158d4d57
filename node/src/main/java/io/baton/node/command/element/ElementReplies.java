package io.baton.node.command.element;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.ScanCursors;
import io.baton.node.command.ScanOptions;
import io.baton.store.ValueType;
import io.baton.store.hash.Element;
import io.baton.store.hash.Sampler;
import io.baton.store.hash.UnorderedValue;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Answers with some of the elements of a hash or set: the next in a scan, or random ones. */
public final class ElementReplies {
  // With repeats, a reply's size owes nothing to the value's, so it has limits of its own.
  private static final long MAX_REPEATED_COUNT = 10_000_000;
  private static final long MAX_REPEATED_BYTES = 512L << 20;

  private ElementReplies() {}

  /** The cursor is read before the key is looked up, and the options only if the key exists. */
  public static void scan(Call call, long cursor, UnorderedValue value, ValueType type) {
    ScanOptions options =
        value.size() == 0
            ? ScanOptions.DEFAULT
            : ScanOptions.parse(new Options(call, 3), call, type);
    try (Matches matches = new Matches(call.database().keyspace().store())) {
      long next =
          value.scan(
              cursor,
              options.count(),
              element ->
                  matches.note(options.pattern() == null || options.matches(element.name())));
      boolean withValues = type == ValueType.HASH && !options.namesOnly();
      Replies reply = call.reply();
      reply.array(2);
      reply.bulk(ScanCursors.show(call, next));
      reply.array((withValues ? 2 : 1) * matches.count());
      if (matches.count() > 0) {
        value.scan(
            cursor, options.count(), matches.filter(element -> write(reply, element, withValues)));
      }
    }
  }

  /** Reads how many random elements are wanted. A negative number allows repeats. */
  public static long randomCount(Call call, int position) {
    long count = call.integer(position);
    if (count == Long.MIN_VALUE) {
      throw new CommandException(
          "ERR value is out of range, value must between %d and %d"
              .formatted(-Long.MAX_VALUE, Long.MAX_VALUE));
    }
    return count;
  }

  public static void randomName(Replies reply, UnorderedValue value, RandomGenerator random) {
    Element element = value.sampler(random).next();
    reply.bulkOrNil(element == null ? null : element.name());
  }

  public static void random(
      Call call, UnorderedValue value, long count, boolean withValues, RandomGenerator random) {
    Replies reply = call.reply();
    if (count >= 0) {
      new DistinctDraw(call.database().keyspace().store(), value, random)
          .draw(
              count,
              drawn -> beginDrawn(reply, drawn, withValues),
              element -> writeDrawn(reply, element, withValues));
      return;
    }
    // The same draws are made twice, so that a refusal comes before any of the reply.
    long seed = random.nextLong();
    long total = rehearse(value.sampler(new SplittableRandom(seed)), -count, withValues);
    beginDrawn(reply, total, withValues);
    Sampler sampler = value.sampler(new SplittableRandom(seed));
    Element element;
    for (long left = total; left > 0 && (element = sampler.next()) != null; left--) {
      writeDrawn(reply, element, withValues);
    }
  }

  /** Returns the count, or zero if there is nothing to draw. */
  private static long rehearse(Sampler sampler, long count, boolean withValues) {
    long bytes = 0;
    for (long i = 0; i < count; i++) {
      Element element = sampler.next();
      if (element == null) {
        return 0;
      }
      bytes += element.name().length() + (withValues ? element.value().length() : 0L);
      limitRepeats(count, bytes);
    }
    return count;
  }

  /** Refuses a reply with repeats that would be too large. */
  public static void limitRepeats(long count, long bytes) {
    if (count > MAX_REPEATED_COUNT || bytes > MAX_REPEATED_BYTES) {
      throw new CommandException(
          "ERR value is out of range, a reply with repeats holds at most "
              + MAX_REPEATED_COUNT
              + " elements and 512 MB");
    }
  }

  private static void beginDrawn(Replies reply, long count, boolean withValues) {
    reply.array(withValues && !reply.isResp3() ? 2 * count : count);
  }

  private static void writeDrawn(Replies reply, Element element, boolean withValue) {
    if (withValue && reply.isResp3()) {
      reply.array(2);
    }
    write(reply, element, withValue);
  }

  public static void write(Replies reply, Element element, boolean withValue) {
    reply.bulk(element.name());
    if (withValue) {
      reply.bulk(element.value());
    }
  }
}
