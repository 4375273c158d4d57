package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Set;

final class StringFamily implements Family {
  private static final String TIME = "EX+$seconds|PX+$millis|EXAT+$unix|PXAT+$unixMillis";

  /** Only on x86 is Valkey's long double the one that Baton computes in. */
  static final String FLOAT =
      Set.of("amd64", "x86_64").contains(System.getProperty("os.arch")) ? "$float" : "0.5";

  @Override
  public List<String> templates() {
    return List.of(
        "GET $key",
        "GETDEL $key",
        "GETEX $key " + TIME + "|PERSIST PERSIST|EX+$seconds?",
        "GETEX $key",
        "GETSET $key $value",
        "MGET $key $key? $key?",
        "SET $key $value",
        "SET $key $value " + TIME,
        "SET $key $value NX|XX|IFEQ+$value? GET? " + TIME + "|KEEPTTL?",
        "SET $key $value KEEPTTL|EX+$seconds? NX|XX|IFEQ+$value GET|XX|PX+$millis|IFEQ+$value?",
        "SETNX $key $value",
        "SETEX $key $seconds $value",
        "PSETEX $key $millis $value",
        "DELIFEQ $key $value",
        "MSET|MSETNX $key $value $key+$value? $key+$value?",
        "MSETEX 1+$key+$value|2+$key+$value+$key+$value NX|XX? " + TIME + "|KEEPTTL?",
        "MSETEX $integer $key $value",
        "INCR|DECR $key",
        "INCRBY|DECRBY $key $integer",
        "INCRBYFLOAT $key " + FLOAT,
        "STRLEN $key",
        "APPEND $key $value",
        "GETRANGE|SUBSTR $key $integer $integer",
        "SETRANGE $key $offset $value",
        "LCS $key $key LEN? IDX? MINMATCHLEN+$integer? WITHMATCHLEN?");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    Placeholder small = random -> Integer.toString(random.nextInt(-12, 13));
    Placeholder integer =
        small.orSometimes(
            oneOf(
                "9223372036854775807",
                "-9223372036854775808",
                "9223372036854775808",
                "01",
                "-0",
                " 1",
                "1.0"));
    Placeholder decimal =
        random ->
            random.nextInt(-99_999, 99_999)
                + "."
                + random.nextInt(999)
                + "e"
                + random.nextInt(-22, 22);
    Placeholder floating =
        decimal.orSometimes(
            oneOf(
                "0.1",
                ".5",
                "5.",
                "+3",
                "1e",
                ".",
                "inf",
                "-Infinity",
                "nan",
                "0x1.8p3",
                "0x",
                "1e5000",
                "1e-4940",
                "1e-5000",
                "1 ",
                "1f"));
    Placeholder letters =
        random ->
            random
                .ints(random.nextInt(24), 'a', 'e')
                .mapToObj(Character::toString)
                .collect(joining());
    return Map.of(
        "integer",
        integer,
        "float",
        floating,
        "value",
        small
            .orSometimes(integer)
            .orSometimes(letters)
            .orSometimes(letters.orSometimes(oneOf("", "\0\377\r\n"))),
        "offset",
        small.orSometimes(oneOf("40", "20000", "536870912", "9223372036854775807")));
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("string", "GET $key");
  }
}
