package io.baton.doctor;

import io.baton.protocol.resp.Request;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The commands that can read all of a collection, and what to use instead. */
final class WholeReads {
  private static final String IN_PAGES = "ranges of a few hundred elements";
  private static final Map<String, String> CHEAPER =
      Map.ofEntries(
          Map.entry("hgetall", "HMGET for the fields you need, or HSCAN"),
          Map.entry("hkeys", "HSCAN with NOVALUES"),
          Map.entry("hvals", "HSCAN"),
          Map.entry("smembers", "SISMEMBER or SMISMEMBER, or SSCAN"),
          Map.entry("lrange", IN_PAGES),
          Map.entry("zrange", IN_PAGES + ", or ZSCAN"),
          Map.entry("zrevrange", IN_PAGES + ", or ZSCAN"),
          Map.entry("zrangebyscore", "LIMIT, or ZSCAN"),
          Map.entry("zrevrangebyscore", "LIMIT, or ZSCAN"),
          Map.entry("xrange", "COUNT"),
          Map.entry("xrevrange", "COUNT"));

  private WholeReads() {}

  static Optional<String> cheaperThan(String command) {
    return Optional.ofNullable(CHEAPER.get(command));
  }

  /** Whether a request's bounds, if it has any, leave nothing out. */
  static boolean readsAll(String command, Request request) {
    return CHEAPER.containsKey(command)
        && IntStream.range(2, request.count())
            .allMatch(at -> request.text(at).matches("(?i)0|-1|[-+](inf)?|withscores|rev|byscore"));
  }
}
