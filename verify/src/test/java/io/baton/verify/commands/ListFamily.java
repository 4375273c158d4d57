package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

final class ListFamily implements Family {
  private static final String SOME_LISTS = "1+$list|2+$list+$list|$integer+$list";

  @Override
  public List<String> templates() {
    return List.of(
        "LPUSH|RPUSH|LPUSHX|RPUSHX $list $listItem $listItem? $listItem?",
        "LPUSH|RPUSH $list $listItem $listItem $listItem",
        "LPUSH|RPUSH $list" + " $listItem $number".repeat(150),
        "LPOP|RPOP $list $listIndex?",
        "LLEN $list",
        "LINDEX $list $listIndex|0|1|-1|-3|x",
        "LRANGE $list $listIndex|$integer $listIndex|$integer",
        "LTRIM $list $listIndex|$integer|1 $listIndex|$integer|-2",
        "LSET $list $listIndex|0|1|-1|-3|x $listItem",
        "LINSERT $list BEFORE|AFTER $listItem|$number $listItem",
        "LREM $list $integer $listItem",
        "LPOS $list $listItem RANK+$integer? COUNT+$integer? MAXLEN+$listIndex?",
        "LMOVE $list $list LEFT|RIGHT LEFT|RIGHT",
        "RPOPLPUSH $list $list",
        "LMPOP " + SOME_LISTS + " LEFT|RIGHT COUNT+$integer? COUNT+1?",
        "! BLPOP|BRPOP $list $list? $briefly",
        "! BLMOVE+$list+$list+LEFT+RIGHT|BLMOVE+$list+$list+RIGHT+UP|BRPOPLPUSH+$list+$list"
            + " $briefly",
        "! BLMPOP $briefly " + SOME_LISTS + " LEFT|RIGHT COUNT+$integer?",
        "DEL+$list|RENAME+$list+$list|COPY+$list+$list+REPLACE");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "list", Placeholder.keys("list"),
        "listItem", oneOf("1", "-7", "70000", "a", "ab").orRarely(Placeholder.ODD_ELEMENT),
        "listIndex", random -> Integer.toString(random.nextInt(-400, 400)),
        "briefly", oneOf("0.001").orSometimes(oneOf("-1", "soon", "1e30", "0x7FFFFFFFFFFFFF", "")));
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("list", "LRANGE $key 0 -1");
  }
}
