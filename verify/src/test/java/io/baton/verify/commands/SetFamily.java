package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

final class SetFamily implements Family {
  @Override
  public List<String> templates() {
    return List.of(
        "SADD $set $setMember $setMember? $setMember?",
        "SADD $set $integer $integer $number?",
        "SADD $set" + " $number".repeat(200),
        "SREM $set $setMember $setMember? $number?",
        "SREM $set" + " $number".repeat(200),
        "SMOVE $set $set $setMember",
        "SCARD|SMEMBERS $set",
        "SISMEMBER $set $setMember",
        "SMISMEMBER $set $setMember $number? $integer?",
        "SRANDMEMBER $set $draws?",
        // Any other count would take different members from the two servers.
        "! SPOP $set 0|0|-1|x|100000",
        "SSCAN $set 0|0|0|x COUNT 100000 MATCH+$pattern? NOVALUES|TYPE+set|COUNT+0?",
        "SINTER|SUNION|SDIFF $set $set? $set?",
        "SINTERSTORE|SUNIONSTORE|SDIFFSTORE $set $set $set $set?",
        "SINTERCARD 1+$set|2+$set+$set|$integer+$set LIMIT+$integer?",
        "DEL+$set|RENAME+$set+$set|COPY+$set+$set+REPLACE");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "set", Placeholder.keys("set"),
        "setMember", oneOf("1", "-7", "300", "70000", "a", "ab").orRarely(Placeholder.ODD_ELEMENT));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    return Map.of(
        "smembers", Likeness.ANY_ORDER,
        "sinter", Likeness.ANY_ORDER,
        "sunion", Likeness.ANY_ORDER,
        "sdiff", Likeness.ANY_ORDER,
        "spop", Likeness.ANY_ORDER,
        "sscan", Likeness.SAME_IN_ONE_PAGE,
        "srandmember", Likeness.SAME_SHAPE);
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("set", "SMEMBERS $key");
  }
}
