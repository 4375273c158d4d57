package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.SORTEDSET;
import static io.baton.protocol.command.CommandFlag.BLOCKING;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.ProxyPolicy.BY_KEY_ON_PRIMARY;

import io.baton.protocol.command.ProxyPolicy.Blocking;
import io.baton.protocol.command.ProxyPolicy.Timeout;
import java.util.List;

/** Commands on sorted sets. */
final class SortedSetSpecs {
  private static final KeySpec READ = KeySpec.at(1, RO, ACCESS);
  private static final KeySpec REMOVED_FROM = KeySpec.at(1, RW, DELETE);
  private static final KeySpec TAKEN_FROM = KeySpec.at(1, RW, ACCESS, DELETE);
  private static final KeySpec WAITED_FOR = KeySpec.range(1, -2, 1, RW, ACCESS, DELETE);
  private static final KeySpec DESTINATION = KeySpec.at(1, OW, UPDATE);
  private static final KeySpec SOURCES = KeySpec.counted(1, 1, RO, ACCESS);
  private static final KeySpec STORED_SOURCES = KeySpec.counted(2, 1, RO, ACCESS);

  private static final String WEIGHTED =
      "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE (SUM | MIN | MAX | COUNT)]";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "sorted-set",
          command("zadd", -4, "Adds members, or changes their scores.")
              .syntax("key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(SORTEDSET)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("zincrby", 4, "Adds to a member's score.")
              .syntax("key increment member")
              .flags(WRITE, DENYOOM, FAST)
              .categories(SORTEDSET)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("zrem", -3, "Removes members.")
              .syntax("key member [member ...]")
              .flags(WRITE, FAST)
              .categories(SORTEDSET)
              .keys(REMOVED_FROM),
          command("zremrangebyrank", 4, "Removes the members between two ranks.")
              .syntax("key first last")
              .flags(WRITE)
              .categories(SORTEDSET)
              .keys(REMOVED_FROM),
          command("zremrangebyscore", 4, "Removes the members between two scores.")
              .syntax("key min max")
              .flags(WRITE)
              .categories(SORTEDSET)
              .keys(REMOVED_FROM),
          command("zremrangebylex", 4, "Removes the members between two strings.")
              .syntax("key min max")
              .flags(WRITE)
              .categories(SORTEDSET)
              .keys(REMOVED_FROM),
          command("zcard", 2, "Counts the members.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(KeySpec.at(1, RO)),
          command("zcount", 4, "Counts the members between two scores.")
              .syntax("key min max")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zlexcount", 4, "Counts the members between two strings.")
              .syntax("key min max")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zscore", 3, "Reads a member's score.")
              .syntax("key member")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zmscore", -3, "Reads several members' scores.")
              .syntax("key member [member ...]")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrank", -3, "Counts the members before one.")
              .syntax("key member [WITHSCORE]")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrevrank", -3, "Counts the members after one.")
              .syntax("key member [WITHSCORE]")
              .flags(READONLY, FAST)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrange", -4, "Reads the members between two ranks, scores or strings.")
              .syntax("key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrangestore", -5, "Stores what ZRANGE finds.")
              .syntax("destination source start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count]")
              .flags(WRITE, DENYOOM)
              .categories(SORTEDSET)
              .keys(DESTINATION, KeySpec.at(2, RO, ACCESS)),
          command("zrevrange", -4, "The old form of ZRANGE with REV.")
              .syntax("key first last [WITHSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrangebyscore", -4, "The old form of ZRANGE with BYSCORE.")
              .syntax("key min max [WITHSCORES] [LIMIT offset count]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrevrangebyscore", -4, "The old form of ZRANGE with BYSCORE REV.")
              .syntax("key max min [WITHSCORES] [LIMIT offset count]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrangebylex", -4, "The old form of ZRANGE with BYLEX.")
              .syntax("key min max [LIMIT offset count]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrevrangebylex", -4, "The old form of ZRANGE with BYLEX REV.")
              .syntax("key max min [LIMIT offset count]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ),
          command("zrandmember", -2, "Reads random members. A negative count allows repeats.")
              .syntax("key [count [WITHSCORES]]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ)
              .tips("nondeterministic_output"),
          command("zscan", -3, "Walks a sorted set, a few members at a time.")
              .syntax("key cursor [MATCH pattern] [COUNT count] [NOSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(READ)
              .tips("nondeterministic_output")
              .proxy(BY_KEY_ON_PRIMARY),
          command("zpopmin", -2, "Takes the members with the lowest scores.")
              .syntax("key [count]")
              .flags(WRITE, FAST)
              .categories(SORTEDSET)
              .keys(TAKEN_FROM),
          command("zpopmax", -2, "Takes the members with the highest scores.")
              .syntax("key [count]")
              .flags(WRITE, FAST)
              .categories(SORTEDSET)
              .keys(TAKEN_FROM),
          command("zmpop", -4, "Takes members from the first of several sorted sets that has any.")
              .syntax("numkeys key [key ...] (MIN | MAX) [COUNT count]")
              .flags(WRITE)
              .categories(SORTEDSET)
              .keys(KeySpec.counted(1, 1, RW, ACCESS, DELETE)),
          command(
                  "bzpopmin",
                  -3,
                  "Takes the lowest member of the first sorted set that has one, or waits.")
              .syntax("key [key ...] timeout")
              .flags(WRITE, BLOCKING, FAST)
              .categories(SORTEDSET)
              .keys(WAITED_FOR)
              .proxy(new Blocking(Timeout.LAST)),
          command(
                  "bzpopmax",
                  -3,
                  "Takes the highest member of the first sorted set that has one, or waits.")
              .syntax("key [key ...] timeout")
              .flags(WRITE, BLOCKING, FAST)
              .categories(SORTEDSET)
              .keys(WAITED_FOR)
              .proxy(new Blocking(Timeout.LAST)),
          command("bzmpop", -5, "Like ZMPOP, but waits for a member.")
              .syntax("timeout numkeys key [key ...] (MIN | MAX) [COUNT count]")
              .flags(WRITE, BLOCKING)
              .categories(SORTEDSET)
              .keys(KeySpec.counted(2, 1, RW, ACCESS, DELETE))
              .proxy(new Blocking(Timeout.FIRST)),
          command("zunion", -3, "Reads the members that any of the sets has.")
              .syntax(WEIGHTED + " [WITHSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(SOURCES),
          command("zinter", -3, "Reads the members that all of the sets have.")
              .syntax(WEIGHTED + " [WITHSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(SOURCES),
          command("zdiff", -3, "Reads the members that only the first set has.")
              .syntax("numkeys key [key ...] [WITHSCORES]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(SOURCES),
          command("zintercard", -3, "Counts the members that all of the sets have.")
              .syntax("numkeys key [key ...] [LIMIT limit]")
              .flags(READONLY)
              .categories(SORTEDSET)
              .keys(SOURCES),
          command("zunionstore", -4, "Stores what ZUNION finds.")
              .syntax("destination " + WEIGHTED)
              .flags(WRITE, DENYOOM)
              .categories(SORTEDSET)
              .keys(DESTINATION, STORED_SOURCES),
          command("zinterstore", -4, "Stores what ZINTER finds.")
              .syntax("destination " + WEIGHTED)
              .flags(WRITE, DENYOOM)
              .categories(SORTEDSET)
              .keys(DESTINATION, STORED_SOURCES),
          command("zdiffstore", -4, "Stores what ZDIFF finds.")
              .syntax("destination numkeys key [key ...]")
              .flags(WRITE, DENYOOM)
              .categories(SORTEDSET)
              .keys(DESTINATION, STORED_SOURCES));

  private SortedSetSpecs() {}
}
