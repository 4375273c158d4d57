package io.baton.node.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** A seeded mix of the writes of every family, on few keys, some of them with large values. */
final class RandomWrites {
  /**
   * A word in capitals is as it stands. The keys are s, h, l, t, z, x, p and g by their type, and k
   * of any. Then m is a member, v a value, i and n are numbers, and e is a time to live. What
   * follows a star is repeated.
   */
  private static final List<String> TEMPLATES =
      """
      SET s v; SET s v PX e; SET s v GET KEEPTTL; SETNX s v; GETSET s v; GETDEL s; GETEX s PX e
      MSET * s v; MSETNX * s v; MSETEX 2 s v s v PX e; APPEND s v; SETRANGE s n v; INCR s
      INCRBYFLOAT s 1.5; SETBIT s n 1; BITOP OR s s s; BITFIELD s * SET U8 n i; PFADD p * m
      PFMERGE p p p; PFCOUNT p; HSET h * m v; HSET h * m i; HSETNX h m v; HDEL h * m; HINCRBY h m i
      HINCRBYFLOAT h m 0.5; HSETEX h PX e FIELDS 2 m v m v; HPEXPIRE h e FIELDS 3 m m m
      HPERSIST h FIELDS 2 m m; HGETDEL h FIELDS 3 m m m; HGETEX h PX e FIELDS 2 m m
      LPUSH l * v; RPUSH l * m; RPUSHX l * v; LPOP l i; RPOP l; LSET l 0 v; LINSERT l BEFORE m v
      LREM l 0 m; LTRIM l 1 -2; LMOVE l l LEFT RIGHT; LMPOP 2 l l RIGHT COUNT 3; BLPOP l 0.001
      SORT l ALPHA STORE l; SADD t * m; SADD t * n; SREM t * m; SPOP t; SPOP t i; SMOVE t t m
      SUNIONSTORE t t t; SDIFFSTORE t t t; SINTERSTORE t t t; ZADD z * n m; ZINCRBY z i m
      ZREM z * m; ZPOPMIN z i; ZMPOP 2 z z MAX COUNT 3; ZREMRANGEBYRANK z 2 9
      ZREMRANGEBYSCORE z 0 n; ZUNIONSTORE z 2 z z; ZRANGESTORE z z 1 -1; GEOADD g * i i m
      GEOSEARCHSTORE z g FROMLONLAT 5 5 BYRADIUS 900 KM; XADD x ID * m v; XADD x MAXLEN 20 ID m v
      XTRIM x MAXLEN i; XGROUP CREATE x G 0 MKSTREAM; XREADGROUP GROUP G m COUNT 5 STREAMS x >
      XAUTOCLAIM x G m 0 0 COUNT 3; XGROUP DELCONSUMER x G m; XGROUP SETID x G 0; DEL * s
      UNLINK k k; PEXPIRE k e; PERSIST k; RENAME s s; RENAME h h; COPY l l REPLACE
      COPY z z REPLACE; COPY x x REPLACE; MOVE k 1
      """
          .lines()
          .flatMap(line -> Stream.of(line.split("; ")))
          .toList();

  private static final String TYPES = "shltzxpg";
  private static final String TEXT = Scenario.distinctText(700_000);

  private final RandomGenerator random;

  RandomWrites(RandomGenerator random) {
    this.random = random;
  }

  /** A command's name and its arguments. */
  List<String> next() {
    String[] parts = TEMPLATES.get(random.nextInt(TEMPLATES.size())).split(" \\* ", -1);
    List<String> words = new ArrayList<>();
    fillIn(parts[0], words);
    int repeats = parts.length == 1 ? 0 : 1 + random.nextInt(random.nextInt(8) == 0 ? 150 : 6);
    for (int i = 0; i < repeats; i++) {
      fillIn(parts[1], words);
    }
    return words;
  }

  private void fillIn(String template, List<String> words) {
    for (String word : template.split(" ", -1)) {
      words.add(
          switch (word) {
            case "ID" -> "*";
            case "U8" -> "u8";
            case "k" -> TYPES.charAt(random.nextInt(TYPES.length())) + "" + random.nextInt(3);
            case "m" -> "member" + random.nextInt(300);
            case "v" -> value();
            case "i" -> "" + (1 + random.nextInt(20));
            case "n" -> "" + random.nextInt(200_000);
            case "e" -> "" + (random.nextBoolean() ? 1 + random.nextInt(50) : 100_000_000);
            default -> TYPES.contains(word) ? word + random.nextInt(3) : word;
          });
    }
  }

  private String value() {
    int kind = random.nextInt(1000);
    int length = random.nextInt(kind < 2 ? 600_000 : kind < 20 ? 40_000 : kind < 200 ? 300 : 8);
    int start = random.nextInt(TEXT.length() - length);
    return TEXT.substring(start, start + length);
  }
}
