package io.baton.verify.commands;

import java.util.List;
import java.util.stream.Stream;

/**
 * What Redis has and Valkey lacks, among enough ordinary commands to give it something to work on.
 * No request leaves an ID to the clock, or depends on an order in time.
 */
final class RedisFamily {
  private static final String TIME = "EX+100000|PX+100000000|EXAT+4000000000|PXAT+1";

  /** Redis answers twice if GET comes with a digest of the wrong length. The first is that of 1. */
  private static final String DIGEST = "65cd25028f98f158|65CD25028F98F158|0123456789abcdef";

  private static final String COMPARISON =
      "IFEQ+$value|IFNE+$value|IFNE+1|" + DIGEST.replaceAll("\\w+", "IFDEQ+$0|IFDNE+$0");
  private static final String REFERENCES = " KEEPREF|DELREF|ACKED|ACKED?";
  private static final String IDS = " IDS 1+$id|3+$id+$id+$id|3+$id+$id+$id|$few+$id";
  private static final String GROUP = " $stream g|g|h";
  private static final String FLOAT = StringFamily.FLOAT;

  static final List<String> STRINGS =
      List.of(
          "! SET $key 1|$value",
          "! RPUSH $key 1",
          "! SET $key $value " + COMPARISON + " GET? EX+100000|KEEPTTL?",
          "! SET $key $value NX|IFNE+1? IFNE+$value|IFDEQ+short|IFDNE+short",
          "DELEX $key " + COMPARISON + "|IFDEQ+short?",
          "DELEX $key " + COMPARISON,
          "DIGEST $key",
          "INCREX $key BYINT+$integer? SATURATE? LBOUND+$integer? UBOUND+$integer? "
              + TIME
              + "|PERSIST? ENX?",
          "INCREX $key ENX? " + TIME + "|PERSIST? SATURATE UBOUND $integer BYINT $integer",
          "INCREX $key BYFLOAT " + FLOAT + " SATURATE? LBOUND+" + FLOAT + "? UBOUND+" + FLOAT + "?",
          "! BITOP DIFF|DIFF1|ANDOR|ONE $key $key $key? $key? $key?",
          "! BITOP DIFF|DIFF1|ANDOR|ONE $key $key $key $key",
          "! ZADD z1|z2|z3 1|2.5|inf ann|bob|cy",
          "! ZUNION|ZINTER 2 z1|z2 z2|z3 WEIGHTS+2|WEIGHTS+2+0.5|WEIGHTS+inf+-inf? AGGREGATE COUNT"
              + " WITHSCORES",
          "! ZUNIONSTORE|ZINTERSTORE z3 2 z1|z2 z2|z3 WEIGHTS+2+0.5? AGGREGATE COUNT",
          "! ZUNION 5 z1 z2 z3 z1 z2 AGGREGATE COUNT WITHSCORES");

  static final List<String> STREAMS =
      List.of(
          "! XADD $stream $newId f $value",
          "! XADD $stream $newId f $value",
          "! XADD $stream $newId f $value",
          "! XADD $stream" + REFERENCES + " MAXLEN+$length|MINID+$oldId $newId f $value",
          "! XTRIM $stream MAXLEN+$length|MINID+$oldId KEEPREF|DELREF|ACKED|ACKED",
          "! XGROUP CREATE" + GROUP + " 0 MKSTREAM",
          "! XREADGROUP GROUP g|h $consumer COUNT+3? NOACK? STREAMS $stream >",
          "! XREADGROUP GROUP g|h $consumer CLAIM 50000000 COUNT+2? NOACK? STREAMS $stream >|>|0",
          "! XACK" + GROUP + " $id $id $id $id",
          "XDELEX $stream" + REFERENCES + IDS,
          "XACKDEL" + GROUP + REFERENCES + IDS,
          "XNACK" + GROUP + " SILENT|FAIL|FATAL" + IDS + " RETRYCOUNT+$few? FORCE?",
          "! XCLAIM" + GROUP + " $consumer 50000000 $id $id JUSTID?",
          "! XPENDING" + GROUP,
          "! XPENDING" + GROUP + " IDLE+50000000? - 99999999 100",
          "! XINFO CONSUMERS" + GROUP,
          "XCFGSET $stream IDMP-DURATION+$few? IDMP-MAXSIZE+$few?");

  /** Only Redis takes these from a client, and passes them on as they are. */
  static final List<String> ONLY_REPLAYED =
      List.of(
          "! HSET h1|h2 f|g $value",
          "! HSETEX h1|h2 FNX? FIELDS 1 f|g $value FXX? EX+100000|KEEPTTL?",
          "! HEXPIRE h1|h2 100000|200000 FIELDS 2 f g GT|NX|LT",
          "! HGETEX h1|h2 FIELDS 1 f|g PERSIST|EX+100000",
          "! MSETEX 1 $key $value XX? EX+100000|KEEPTTL?",
          "! SET $key $value IFEQ $value IFEQ 1",
          "! XADD p1|p2 IDMP+ann+$few|IDMP+bob+$few|IDMPAUTO+ann MAXLEN+5? * f $few",
          "! XCFGSET p1|p2 IDMP-MAXSIZE 3|100|100|100",
          "! XTRIM $stream MAXLEN ~ $length DELREF|ACKED",
          "! XREADGROUP GROUP g|h $consumer CLAIM 0 COUNT+2? NOACK? STREAMS $stream >");

  static final List<String> SHARED = Stream.of(STRINGS, STREAMS).flatMap(List::stream).toList();

  private RedisFamily() {}
}
