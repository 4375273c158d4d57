package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

final class HashFamily implements Family {
  private static final String TIME = "EX+$seconds|PX+$millis|EXAT+$unix|PXAT+$unixMillis";
  private static final String FIELDS = "FIELDS 1+$field|2+$field+$field|3+$field+$field+$field";
  private static final String PAIRS = "FIELDS 1+$field+$content|2+$field+$content+$field+$content";
  private static final String CONDITIONS = " NX|XX|GT|LT? XX|GT|LT? ";

  @Override
  public List<String> templates() {
    return List.of(
        "HSET|HMSET $hash $field $content $field+$content? $field+$content?",
        "HSET $hash $field $content $field $content $field $content",
        "HSET $hash" + " $number $content".repeat(200),
        "HSETNX $hash $field $content",
        "HGET|HEXISTS|HSTRLEN $hash $field",
        "HMGET $hash $field $field? $number?",
        "HDEL $hash $field $field? $number?",
        "HLEN|HGETALL|HKEYS|HVALS $hash",
        "HINCRBY $hash $field $integer",
        "HINCRBYFLOAT $hash $field " + StringFamily.FLOAT,
        "HRANDFIELD $hash $draws? WITHVALUES?",
        "HSCAN $hash 0|0|0|x COUNT 100000 MATCH+$pattern? NOVALUES|NOSCORES|TYPE+hash|COUNT+0?",
        "HGETDEL $hash " + FIELDS,
        // Valkey takes some spoiled forms of these, and replicates them as no replica can.
        "! HGETEX $hash " + TIME + "|PERSIST PERSIST|EX+$seconds? " + FIELDS,
        "! HGETEX $hash " + FIELDS,
        "! HSETEX $hash NX|XX? FNX|FXX? " + TIME + "|KEEPTTL FXX|KEEPTTL|PERSIST? " + PAIRS,
        "! HSETEX $hash " + TIME + "? " + PAIRS,
        "HEXPIRE+$hash+$seconds|HPEXPIRE+$hash+$millis" + CONDITIONS + FIELDS,
        "HEXPIREAT+$hash+$unix|HPEXPIREAT+$hash+$unixMillis" + CONDITIONS + FIELDS,
        "HTTL|HPTTL|HEXPIRETIME|HPEXPIRETIME|HPERSIST $hash " + FIELDS,
        "! HTTL|HPERSIST|HGETDEL|HGETEX|HSETEX $hash EX|junk? FIELDS $integer $field $field?",
        "DEL+$hash|RENAME+$hash+$hash|COPY+$hash+$hash+REPLACE");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "hash", Placeholder.keys("hash"),
        "field", oneOf("a", "b", "ab", "7").orSometimes(oneOf("", "-1", "\0\377")),
        "number", random -> Integer.toString(random.nextInt(1500)),
        "content", oneOf("1", "-7", "300", "2.5", "text", "").orRarely(Placeholder.ODD_ELEMENT),
        "draws",
            oneOf("0", "1", "3", "-1", "-5", "5000")
                .orSometimes(oneOf("x", "-9223372036854775808", "9223372036854775807")));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    return Map.of(
        "hgetall", Likeness.ANY_ORDER_OF_PAIRS,
        "hkeys", Likeness.ANY_ORDER,
        "hvals", Likeness.ANY_ORDER,
        "hscan", Likeness.SAME_IN_ONE_PAGE,
        "hrandfield", Likeness.SAME_SHAPE,
        "httl", Likeness.each(KeyFamily.SECONDS_APART),
        "hexpiretime", Likeness.each(KeyFamily.SECONDS_APART),
        "hpttl", Likeness.each(KeyFamily.MILLIS_APART),
        "hpexpiretime", Likeness.each(KeyFamily.MILLIS_APART));
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("hash", "HGETALL $key");
  }

  @Override
  public Map<String, String> deadlineReaders() {
    return Map.of("hash", "HPEXPIRETIME $key FIELDS 5 a b ab 7 -1");
  }
}
