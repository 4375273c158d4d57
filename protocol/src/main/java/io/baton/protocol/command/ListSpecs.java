package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.LIST;
import static io.baton.protocol.command.CommandFlag.BLOCKING;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.INSERT;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;

import io.baton.protocol.command.ProxyPolicy.Blocking;
import io.baton.protocol.command.ProxyPolicy.Timeout;
import java.util.List;

/** Commands on lists. */
final class ListSpecs {
  private static final KeySpec READ = KeySpec.at(1, RO, ACCESS);
  private static final KeySpec TAKEN_FROM = KeySpec.at(1, RW, ACCESS, DELETE);

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "list",
          command("lpush", -3, "Adds elements at the head of a list, one after another.")
              .syntax("key element [element ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("rpush", -3, "Adds elements at the tail of a list.")
              .syntax("key element [element ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("lpushx", -3, "Like LPUSH, but creates no list.")
              .syntax("key element [element ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("rpushx", -3, "Like RPUSH, but creates no list.")
              .syntax("key element [element ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("linsert", 5, "Adds an element beside the first that equals the pivot.")
              .syntax("key <BEFORE | AFTER> pivot element")
              .flags(WRITE, DENYOOM)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("lset", 4, "Replaces the element at an index.")
              .syntax("key index element")
              .flags(WRITE, DENYOOM)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("llen", 2, "Counts a list's elements.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(LIST)
              .keys(KeySpec.at(1, RO)),
          command("lindex", 3, "Reads one element. A negative index counts from the tail.")
              .syntax("key index")
              .flags(READONLY)
              .categories(LIST)
              .keys(READ),
          command("lrange", 4, "Reads the elements between two indexes.")
              .syntax("key first last")
              .flags(READONLY)
              .categories(LIST)
              .keys(READ),
          command("lpos", -3, "Finds the indexes at which an element stands.")
              .syntax("key element [RANK rank] [COUNT matches] [MAXLEN comparisons]")
              .flags(READONLY)
              .categories(LIST)
              .keys(READ),
          command(
                  "lrem",
                  4,
                  "Removes equal elements: from the tail if count is negative, all if 0.")
              .syntax("key count element")
              .flags(WRITE)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("ltrim", 4, "Keeps only the elements between two indexes.")
              .syntax("key first last")
              .flags(WRITE)
              .categories(LIST)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("lpop", -2, "Takes elements from the head of a list.")
              .syntax("key [count]")
              .flags(WRITE, FAST)
              .categories(LIST)
              .keys(TAKEN_FROM),
          command("rpop", -2, "Takes elements from the tail of a list.")
              .syntax("key [count]")
              .flags(WRITE, FAST)
              .categories(LIST)
              .keys(TAKEN_FROM),
          command("lmpop", -4, "Takes elements from the first of several lists that has any.")
              .syntax("numkeys key [key ...] <LEFT | RIGHT> [COUNT count]")
              .flags(WRITE)
              .categories(LIST)
              .keys(KeySpec.counted(1, 1, RW, ACCESS, DELETE)),
          command("lmove", 5, "Moves an element from an end of one list to an end of another.")
              .syntax("source destination <LEFT | RIGHT> <LEFT | RIGHT>")
              .flags(WRITE, DENYOOM)
              .categories(LIST)
              .keys(TAKEN_FROM, KeySpec.at(2, RW, INSERT)),
          command("rpoplpush", 3, "The old form of LMOVE with RIGHT LEFT.")
              .syntax("source destination")
              .flags(WRITE, DENYOOM)
              .categories(LIST)
              .keys(TAKEN_FROM, KeySpec.at(2, RW, INSERT)),
          command("blpop", -3, "Takes the head of the first list that has one, or waits for one.")
              .syntax("key [key ...] timeout")
              .flags(WRITE, BLOCKING)
              .categories(LIST)
              .keys(KeySpec.range(1, -2, 1, RW, ACCESS, DELETE))
              .proxy(new Blocking(Timeout.LAST)),
          command("brpop", -3, "Takes the tail of the first list that has one, or waits for one.")
              .syntax("key [key ...] timeout")
              .flags(WRITE, BLOCKING)
              .categories(LIST)
              .keys(KeySpec.range(1, -2, 1, RW, ACCESS, DELETE))
              .proxy(new Blocking(Timeout.LAST)),
          command("blmpop", -5, "Like LMPOP, but waits for an element.")
              .syntax("timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]")
              .flags(WRITE, BLOCKING)
              .categories(LIST)
              .keys(KeySpec.counted(2, 1, RW, ACCESS, DELETE))
              .proxy(new Blocking(Timeout.FIRST)),
          command("blmove", 6, "Like LMOVE, but waits for an element.")
              .syntax("source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout")
              .flags(WRITE, DENYOOM, BLOCKING)
              .categories(LIST)
              .keys(TAKEN_FROM, KeySpec.at(2, RW, INSERT))
              .proxy(new Blocking(Timeout.LAST)),
          command("brpoplpush", 4, "The old form of BLMOVE with RIGHT LEFT.")
              .syntax("source destination timeout")
              .flags(WRITE, DENYOOM, BLOCKING)
              .categories(LIST)
              .keys(TAKEN_FROM, KeySpec.at(2, RW, INSERT))
              .proxy(new Blocking(Timeout.LAST)));

  private ListSpecs() {}
}
