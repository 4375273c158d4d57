package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

final class SortedSetFamily implements Family {
  private static final String MANY = " $score $name".repeat(60);

  /** Ranges of strings are defined only where all scores are equal, so they have their own keys. */
  @Override
  public List<String> templates() {
    return List.of(
        "ZADD $zkey NX|XX? GT|LT|NX? CH? $score $name $score+$name? $score+$name?",
        "ZADD $zkey $score $name $score $name $score $name",
        "ZADD $zkey" + MANY,
        "ZADD $zkey NX|XX|GT|LT? INCR $score $name",
        "ZADD $lexKey 0 $name 0 $name 0 $name 0 $name",
        "ZINCRBY $zkey $score|junk|nan $name",
        "ZREM $zkey $name $name? $name?",
        "ZCARD+$zkey|ZSCORE+$zkey+$name|ZMSCORE+$zkey+$name+$name",
        "ZRANK|ZREVRANK $zkey $name WITHSCORE?",
        "ZCOUNT|ZREMRANGEBYSCORE $zkey $scoreEnd $scoreEnd",
        "ZLEXCOUNT|ZREMRANGEBYLEX $lexKey $lexEnd $lexEnd",
        "ZREMRANGEBYRANK $zkey $rank $rank",
        "ZRANGE|ZREVRANGE|ZRANGESTORE+$zkey $zkey $rank $rank REV?"
            + " WITHSCORES|LIMIT+$skipped+$rank?",
        "ZRANGE|ZRANGESTORE+$zkey $zkey $scoreEnd $scoreEnd BYSCORE REV? LIMIT+$skipped+$rank?"
            + " WITHSCORES?",
        "ZRANGE|ZRANGESTORE+$zkey $lexKey $lexEnd $lexEnd BYLEX REV? LIMIT+$skipped+$rank?",
        "ZRANGEBYSCORE|ZREVRANGEBYSCORE $zkey $scoreEnd $scoreEnd WITHSCORES?"
            + " LIMIT+$skipped+$rank?",
        "ZRANGEBYLEX|ZREVRANGEBYLEX $lexKey $lexEnd $lexEnd LIMIT+$skipped+$rank|WITHSCORES?",
        "ZPOPMIN|ZPOPMAX $zkey $rank?",
        "ZMPOP|BZMPOP+0.001 1+$zkey|2+$zkey+$zkey|0 MIN|MAX COUNT+$rank?",
        "BZPOPMIN|BZPOPMAX $zkey $zkey? 0.001|0.001|-1",
        "ZRANDMEMBER $zkey $rank? WITHSCORES?",
        "ZSCAN $zkey 0 COUNT 10000 MATCH+$pattern? NOSCORES?",
        "ZUNION|ZINTER 2 $zkey $zkey WEIGHTS+$score+$score?"
            + " AGGREGATE+MIN|AGGREGATE+MAX|AGGREGATE+SUM? WITHSCORES",
        "ZUNIONSTORE|ZINTERSTORE $zkey 2 $zkey $zkey WEIGHTS+$weight+$weight?"
            + " AGGREGATE+MIN|AGGREGATE+MAX|WITHSCORES?",
        "ZUNION|ZINTER|ZDIFF"
            + " 1+$zkey|3+$zkey+$zkey+$lexKey|6+$zkey+$zkey+$zkey+$lexKey+$lexKey+none|0"
            + " WITHSCORES?",
        "ZDIFF|ZDIFFSTORE+$zkey 2+$zkey+$zkey|7+$zkey+$lexKey+none+none+none+none+none",
        "ZINTERCARD 1+$zkey|2+$zkey+$zkey LIMIT+$rank?");
  }

  /** No zero to store and no offset is negative: there Valkey's answer depends on the encoding. */
  @Override
  public Map<String, Placeholder> placeholders() {
    Placeholder names =
        oneOf("a", "b", "ab", "abc", "", "7", "-300", "\377\0")
            .orSometimes(random -> "n" + random.nextInt(500));
    Placeholder scores =
        oneOf("0", "1", "2", "-1", "1.5", "0.1", "-2.25", "1e20", "inf", "-inf")
            .orSometimes(random -> Double.toString(random.nextGaussian()));
    return Map.of(
        "zkey",
        Placeholder.keys("zset"),
        "lexKey",
        oneOf("lex1", "lex2"),
        "name",
        random -> random.nextInt(300) == 0 ? "long".repeat(20) : names.draw(random),
        "score",
        scores,
        "skipped",
        oneOf("0", "1", "2").orSometimes(oneOf("50", "junk")),
        "weight",
        oneOf("1", "2", "0.5", "inf", "junk"),
        "rank",
        oneOf("0", "1", "2", "-1", "-2").orSometimes(oneOf("5", "200", "-200", "junk")),
        "scoreEnd",
        scores.orSometimes(oneOf("(0", "(1", "(1.5", "(-inf", "+inf", "(", "", "1e999", "nan")),
        "lexEnd",
        oneOf("-", "+", "[a", "(a", "[ab", "(b", "[n3", "[7")
            .orSometimes(oneOf("[", "(", "a", "")));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    return Map.of(
        "zrandmember",
        Likeness.SAME_SHAPE,
        "zscan",
        (ours, theirs) -> scanned(ours).equals(scanned(theirs)));
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("zset", "ZRANGE $key 0 -1 WITHSCORES");
  }

  /** The cursor and the items, in any order. How a score is printed depends on the encoding. */
  private static List<String> scanned(Reply page) {
    return Stream.concat(
            Stream.of(page.asList().getFirst()), page.asList().getLast().asList().stream())
        .map(Reply::asText)
        .map(text -> text.matches("-?\\d[\\d.e+-]*") ? Double.valueOf(text).toString() : text)
        .sorted()
        .toList();
  }
}
