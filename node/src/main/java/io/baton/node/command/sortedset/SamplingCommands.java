package io.baton.node.command.sortedset;

import static io.baton.store.ValueType.SORTED_SET;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.Ranks;
import io.baton.node.command.ScanCursors;
import io.baton.node.command.ScanOptions;
import io.baton.node.command.element.ElementReplies;
import io.baton.protocol.Doubles;
import io.baton.store.scratch.ScratchBits;
import io.baton.store.sortedset.SortedSetValue;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/** Reading some of the members: the next in a scan, or random ones. */
public final class SamplingCommands {
  /** For more than one member in so many, a walk is cheaper than drawing and remembering. */
  private static final int WALK_RATIO = 16;

  /**
   * Up to so many drawn ranks are remembered on the heap, and more of them at a bit for each
   * member.
   */
  private static final int FEW = 4096;

  private final RandomGenerator random;

  public SamplingCommands(RandomGenerator random) {
    this.random = random;
  }

  public void addTo(Handlers handlers) {
    handlers.add("zrandmember", this::draw).add("zscan", SamplingCommands::scan);
  }

  /** It scans twice, to count and to write, so that it keeps nothing however large COUNT is. */
  private static void scan(Call call) {
    long cursor = ScanCursors.read(call, 2);
    SortedSetValue set = SortedSets.read(call, 1);
    ScanOptions options =
        set.size() == 0
            ? ScanOptions.DEFAULT
            : ScanOptions.parse(new Options(call, 3), call, SORTED_SET);
    long[] found = {0};
    long next =
        set.scan(
            cursor, options.count(), (member, _) -> found[0] += options.matches(member) ? 1 : 0);
    Replies reply = call.reply();
    reply.array(2);
    reply.bulk(ScanCursors.show(call, next));
    reply.array(options.namesOnly() ? found[0] : 2 * found[0]);
    set.scan(
        cursor,
        options.count(),
        (member, score) -> {
          if (options.matches(member)) {
            reply.bulk(member);
            if (!options.namesOnly()) {
              reply.bulk(
                  set.isListpack() ? Doubles.format(score) : Doubles.formatSeventeenDigits(score));
            }
          }
        });
  }

  private void draw(Call call) {
    Replies reply = call.reply();
    if (call.count() == 2) {
      SortedSetValue set = SortedSets.read(call, 1);
      reply.bulkOrNil(set.size() == 0 ? null : set.memberAt(random.nextLong(set.size())));
      return;
    }
    long count = call.negatableInteger(2);
    Options options = new Options(call, 3);
    boolean withScores = options.take("WITHSCORES");
    options.end();
    if (withScores && Math.abs(count) > Long.MAX_VALUE / 2) {
      throw new CommandException("ERR value is out of range");
    }
    SortedSetValue set = SortedSets.read(call, 1);
    ReplyShape layout = ReplyShape.usual(reply, withScores);
    LongConsumer write = rank -> layout.write(reply, set.memberAt(rank), set.scoreAt(rank));
    if (count >= set.size() || set.size() == 0) {
      layout.writeAll(reply, set, Ranks.of(0, set.size()), true);
    } else if (count >= 0) {
      drawDistinct(call, count, set.size(), () -> reply.array(layout.length(count)), write);
    } else {
      // The same draws are made twice, so that a refusal comes before any of the reply.
      long seed = random.nextLong();
      long[] bytes = {0};
      drawRepeating(
          seed,
          -count,
          set.size(),
          rank -> {
            bytes[0] += set.memberAt(rank).length();
            ElementReplies.limitRepeats(-count, bytes[0]);
          });
      reply.array(layout.length(-count));
      drawRepeating(seed, -count, set.size(), write);
    }
  }

  private static void drawRepeating(long seed, long count, long size, LongConsumer visitor) {
    RandomGenerator seeded = new SplittableRandom(seed);
    for (long i = 0; i < count; i++) {
      visitor.accept(seeded.nextLong(size));
    }
  }

  /** Runs {@code begin} before the first visit, and once nothing can fail. */
  private void drawDistinct(
      Call call, long count, long size, Runnable begin, LongConsumer visitor) {
    if (count > size / WALK_RATIO) {
      begin.run();
      walk(count, size, visitor);
      return;
    }
    LongStream draws = LongStream.generate(() -> random.nextLong(size));
    if (count <= FEW) {
      begin.run();
      draws.distinct().limit(count).forEach(visitor);
      return;
    }
    try (ScratchBits drawn = new ScratchBits(call.database().keyspace().store())) {
      drawn.reserve(size);
      begin.run();
      draws.filter(drawn::add).limit(count).forEach(visitor);
    }
  }

  /** Takes each rank with the chance that leaves every choice equally likely. */
  private void walk(long count, long size, LongConsumer visitor) {
    for (long rank = 0, wanted = count; wanted > 0; rank++) {
      if (random.nextLong(size - rank) < wanted) {
        visitor.accept(rank);
        wanted--;
      }
    }
  }
}
