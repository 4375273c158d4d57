package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.STRING;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.INSERT;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RM;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.KeySpec.Use.VARIABLE_FLAGS;
import static io.baton.protocol.command.ProxyPolicy.Merge.CONCATENATE;
import static io.baton.protocol.command.ProxyPolicy.Merge.FIRST;

import io.baton.protocol.command.ProxyPolicy.Split;
import java.util.List;

/** Commands on strings. */
final class StringSpecs {

  private static final String COMPARISON = "IFEQ value | IFNE value | IFDEQ digest | IFDNE digest";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "string",
          command("get", 2, "Reads a string.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("getdel", 2, "Reads a string and removes its key.")
              .syntax("key")
              .flags(WRITE, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE)),
          command("getex", -2, "Reads a string and changes its deadline.")
              .syntax(
                  "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds |"
                      + " PERSIST]")
              .flags(WRITE, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("mget", -2, "Reads several strings.")
              .syntax("key [key ...]")
              .flags(READONLY, FAST)
              .categories(STRING)
              .keys(KeySpec.from(1, 1, RO, ACCESS))
              .tips("request_policy:multi_shard")
              .proxy(new Split(CONCATENATE)),
          command("set", -3, "Writes a string over whatever the key holds.")
              .syntax(
                  "key value [NX | XX | "
                      + COMPARISON
                      + "] [GET] [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT"
                      + " unix-milliseconds | KEEPTTL]")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE, VARIABLE_FLAGS)),
          command("setnx", 3, "Writes a string if the key is absent.")
              .syntax("key value")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, OW, INSERT)),
          command("setex", 4, "Writes a string that lasts for some seconds.")
              .syntax("key seconds value")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.at(1, OW, UPDATE)),
          command("psetex", 4, "Writes a string that lasts for some milliseconds.")
              .syntax("key milliseconds value")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.at(1, OW, UPDATE)),
          command("getset", 3, "Writes a string and answers with the one before.")
              .syntax("key value")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("delifeq", 3, "Removes a key if it holds the expected string.")
              .syntax("key expected")
              .flags(WRITE, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RM, DELETE)),
          command("delex", -2, "Removes a key, or only a string that passes a comparison.")
              .syntax("key [" + COMPARISON + "]")
              .flags(WRITE, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, DELETE, VARIABLE_FLAGS)),
          command("digest", 2, "Gives a string's XXH3 hash, for IFDEQ and IFDNE.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("mset", -3, "Writes several strings at once.")
              .syntax("key value [key value ...]")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.from(1, 2, OW, UPDATE))
              .tips("request_policy:multi_shard", "response_policy:all_succeeded")
              .proxy(new Split(FIRST)),
          command("msetnx", -3, "Writes several strings if all of their keys are absent.")
              .syntax("key value [key value ...]")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.from(1, 2, OW, INSERT)),
          command("msetex", -4, "Writes several strings with one deadline, all or none.")
              .syntax(
                  "count key value [key value ...] [NX | XX] [EX seconds | PX milliseconds | EXAT"
                      + " unix-seconds | PXAT unix-milliseconds | KEEPTTL]")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.counted(1, 2, OW, UPDATE))
              .tips("request_policy:multi_shard", "response_policy:all_succeeded"),
          command("incr", 2, "Adds one to an integer.")
              .syntax("key")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("decr", 2, "Takes one from an integer.")
              .syntax("key")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("incrby", 3, "Adds to an integer.")
              .syntax("key amount")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("decrby", 3, "Takes from an integer.")
              .syntax("key amount")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("incrbyfloat", 3, "Adds to a floating-point number.")
              .syntax("key amount")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("increx", -2, "Adds to a number within bounds, and may change its deadline.")
              .syntax(
                  "key [BYINT amount | BYFLOAT amount] [SATURATE] [LBOUND least] [UBOUND greatest]"
                      + " [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT"
                      + " unix-milliseconds | PERSIST] [ENX]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("strlen", 2, "Counts a string's bytes.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RO)),
          command("append", 3, "Adds bytes to the end of a string.")
              .syntax("key value")
              .flags(WRITE, DENYOOM, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("getrange", 4, "Reads part of a string. Negative offsets count from its end.")
              .syntax("key first last")
              .flags(READONLY)
              .categories(STRING)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("substr", 4, "The old name of GETRANGE.")
              .syntax("key first last")
              .flags(READONLY)
              .categories(STRING)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("setrange", 4, "Overwrites part of a string, filling any gap with zero bytes.")
              .syntax("key offset value")
              .flags(WRITE, DENYOOM)
              .categories(STRING)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("lcs", -3, "Finds the longest subsequence that two strings share.")
              .syntax("key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]")
              .flags(READONLY)
              .categories(STRING)
              .keys(KeySpec.range(1, 1, 1, RO, ACCESS)));

  private StringSpecs() {}
}
