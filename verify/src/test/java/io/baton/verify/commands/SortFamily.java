package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

/** ALPHA never comes with BY, where the order of ties is not defined. */
final class SortFamily implements Family {
  @Override
  public List<String> templates() {
    return List.of(
        "RPUSH sortList $item $item $item",
        "SADD sortSet $item $item",
        "ZADD sortZset $score $item",
        "SET|HSET+hash:1|HSET+hash:2 weight:1|weight:2|weight:10|f $score",
        "DEL $sortKey",
        "SORT|SORT_RO $sortKey|$key ALPHA? ASC|DESC? LIMIT+$rank+$rank? GET+$get? GET+$get?"
            + " STORE+sorted?",
        "SORT $sortKey BY weight:*|hash:*->f|none:* DESC? LIMIT+$rank+$rank? GET+$get?"
            + " STORE+sorted?",
        "SORT sortList|sortZset BY nosort DESC? LIMIT+$rank+$rank? GET+$get?",
        "SORT sortSet BY nosort DESC? LIMIT+$rank+$rank? STORE sorted");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "sortKey", oneOf("sortList", "sortSet", "sortZset"),
        "item",
            oneOf("1", "2", "10", "-3", "1.0", "2e1").orSometimes(oneOf("0", "-0", "inf", "word")),
        "get", oneOf("#", "weight:*", "hash:*->f", "hash:*->", "hash:*", "weight:1", "*"));
  }
}
