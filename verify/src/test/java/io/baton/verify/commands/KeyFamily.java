package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;

final class KeyFamily implements Family {
  /** The string "abc" as DUMP gives it in RDB version 11. */
  private static final String PAYLOAD =
      new String(HexFormat.of().parseHex("00036162630b00b0738d4ebced4b6b"), ISO_8859_1);

  private static final long YEAR_2100_SECONDS = 4_102_444_800L;

  static final Likeness SECONDS_APART = Likeness.within(30);
  static final Likeness MILLIS_APART = Likeness.within(30_000);

  @Override
  public List<String> templates() {
    return List.of(
        "DEL|UNLINK $key $key?",
        "EXISTS|TOUCH $key $key? $key?",
        "TYPE $key",
        "RENAME|RENAMENX $key $key",
        "COPY $key $key DB+$db? REPLACE?",
        "MOVE $key $db",
        "KEYS $pattern",
        "SCAN 0 COUNT 1000 MATCH+$pattern? TYPE+string|TYPE+STRING|TYPE+list|TYPE+junk|COUNT+0?",
        "RANDOMKEY",
        "EXPIRE+$key+$seconds|PEXPIRE+$key+$millis NX|XX|GT|LT? XX|GT|LT?",
        "EXPIREAT+$key+$unix|PEXPIREAT+$key+$unixMillis NX|XX|GT|LT? XX|GT|LT?",
        "TTL|PTTL $key",
        "EXPIRETIME|PEXPIRETIME $key",
        "PERSIST $key",
        "DUMP $key",
        "! OBJECT REFCOUNT|FREQ|IDLETIME|JUNK $key",
        "! MEMORY USAGE $key SAMPLES+$integer?",
        "RESTORE $key 0|0|-1|5000000000|4102444800000 $payload ABSTTL? REPLACE?");
  }

  /** Deadlines are past or far off, so that no key expires while the test runs. */
  @Override
  public Map<String, Placeholder> placeholders() {
    Placeholder odd = oneOf("0", "-1", "soon", "9223372036854775807", "-9223372036854775808");
    return Map.of(
        "key", oneOf("a", "b", "c", "ab", "abc").orSometimes(oneOf("", "a*", "[b]", "\0\377\r\n")),
        "db", oneOf("0", "1").orSometimes(oneOf("2", "16", "-1", "3000000000")),
        "pattern",
            oneOf(
                "*", "?", "a*", "*b*", "a?c", "[ab]*", "[^a]", "[c-a]", "a\\*", "\\[*", "[a", "[]",
                "A*", ""),
        "payload", oneOf(PAYLOAD).orSometimes(oneOf("", PAYLOAD.replace("abc", "abd"))),
        "seconds", between(1_000_000, 1_000_000_000).orSometimes(odd),
        "millis", between(1_000_000_000, 1_000_000_000_000L).orSometimes(odd),
        "unix",
            between(YEAR_2100_SECONDS, YEAR_2100_SECONDS + 3)
                .orSometimes(odd.orSometimes(oneOf("1"))),
        "unixMillis",
            between(YEAR_2100_SECONDS * 1000, YEAR_2100_SECONDS * 1000 + 3000)
                .orSometimes(odd.orSometimes(oneOf("1"))));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    return Map.of(
        "keys",
        Likeness.ANY_ORDER,
        "scan",
        Likeness.SAME_IN_ONE_PAGE,
        "randomkey",
        Likeness.SAME_KIND,
        "object",
        Likeness.SAME_KIND,
        "memory",
        Likeness.SAME_KIND,
        "dump",
        Likeness.SAME_KIND,
        "ttl",
        SECONDS_APART,
        "expiretime",
        SECONDS_APART,
        "pttl",
        MILLIS_APART,
        "pexpiretime",
        MILLIS_APART);
  }

  private static Placeholder between(long least, long bound) {
    return random -> Long.toString(random.nextLong(least, bound));
  }
}
