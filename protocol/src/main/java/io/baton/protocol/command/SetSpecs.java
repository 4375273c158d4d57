package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.SET;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.INSERT;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.ProxyPolicy.BY_KEY_ON_PRIMARY;

import java.util.List;

/** Commands on sets. */
final class SetSpecs {

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "set",
          command("sadd", -3, "Adds members, and counts the new ones.")
              .syntax("key member [member ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("srem", -3, "Removes members.")
              .syntax("key member [member ...]")
              .flags(WRITE, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("smove", 4, "Moves a member to another set.")
              .syntax("source destination member")
              .flags(WRITE, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE), KeySpec.at(2, RW, INSERT)),
          command("spop", -2, "Removes members at random, and answers with them.")
              .syntax("key [count]")
              .flags(WRITE, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE))
              .tips("nondeterministic_output"),
          command("scard", 2, "Counts the members.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RO)),
          command("sismember", 3, "Says whether a set has a member.")
              .syntax("key member")
              .flags(READONLY, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RO)),
          command("smismember", -3, "Says which of several members a set has.")
              .syntax("key member [member ...]")
              .flags(READONLY, FAST)
              .categories(SET)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("smembers", 2, "Lists the members.")
              .syntax("key")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("sscan", -3, "Lists some members, and gives the cursor for the next.")
              .syntax("key cursor [MATCH pattern] [COUNT count]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output")
              .proxy(BY_KEY_ON_PRIMARY),
          command("srandmember", -2, "Picks members at random. A negative count allows repeats.")
              .syntax("key [count]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output"),
          command("sinter", -2, "Lists the members that all of the sets have.")
              .syntax("key [key ...]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.from(1, 1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("sunion", -2, "Lists the members that any of the sets has.")
              .syntax("key [key ...]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.from(1, 1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("sdiff", -2, "Lists the members that only the first set has.")
              .syntax("key [key ...]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.from(1, 1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("sintercard", -3, "Counts the members that all of the sets have.")
              .syntax("count key [key ...] [LIMIT limit]")
              .flags(READONLY)
              .categories(SET)
              .keys(KeySpec.counted(1, 1, RO, ACCESS)),
          command("sinterstore", -3, "Stores what SINTER would list.")
              .syntax("destination key [key ...]")
              .flags(WRITE, DENYOOM)
              .categories(SET)
              .keys(KeySpec.at(1, OW, UPDATE), KeySpec.from(2, 1, RO, ACCESS)),
          command("sunionstore", -3, "Stores what SUNION would list.")
              .syntax("destination key [key ...]")
              .flags(WRITE, DENYOOM)
              .categories(SET)
              .keys(KeySpec.at(1, OW, UPDATE), KeySpec.from(2, 1, RO, ACCESS)),
          command("sdiffstore", -3, "Stores what SDIFF would list.")
              .syntax("destination key [key ...]")
              .flags(WRITE, DENYOOM)
              .categories(SET)
              .keys(KeySpec.at(1, OW, UPDATE), KeySpec.from(2, 1, RO, ACCESS)));

  private SetSpecs() {}
}
