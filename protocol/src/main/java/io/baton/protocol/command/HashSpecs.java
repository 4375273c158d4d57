package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.HASH;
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
import static io.baton.protocol.command.ProxyPolicy.BY_KEY_ON_PRIMARY;

import java.util.List;

/** Commands on hashes. */
final class HashSpecs {

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "hash",
          command("hget", 3, "Reads a field.")
              .syntax("key field")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("hmget", -3, "Reads several fields.")
              .syntax("key field [field ...]")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("hexists", 3, "Says whether a field exists.")
              .syntax("key field")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO)),
          command("hstrlen", 3, "Counts the bytes of a field's value.")
              .syntax("key field")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO)),
          command("hlen", 2, "Counts the fields.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO)),
          command("hgetall", 2, "Reads every field and value.")
              .syntax("key")
              .flags(READONLY)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("hkeys", 2, "Lists the fields.")
              .syntax("key")
              .flags(READONLY)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("hvals", 2, "Lists the values.")
              .syntax("key")
              .flags(READONLY)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output_order"),
          command("hscan", -3, "Lists some fields, and gives the cursor for the next.")
              .syntax("key cursor [MATCH pattern] [COUNT count] [NOVALUES]")
              .flags(READONLY)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output")
              .proxy(BY_KEY_ON_PRIMARY),
          command("hrandfield", -2, "Picks fields at random. A negative count allows repeats.")
              .syntax("key [count [WITHVALUES]]")
              .flags(READONLY)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output"),
          command("hset", -4, "Writes fields, removing their deadlines, and counts the new ones.")
              .syntax("key field value [field value ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hmset", -4, "The old form of HSET, which answers OK.")
              .syntax("key field value [field value ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hsetnx", 4, "Writes a field if it is absent.")
              .syntax("key field value")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("hsetex", -6, "Writes fields with one deadline, all or none.")
              .syntax(
                  "key [NX | XX] [FNX | FXX] [EX seconds | PX milliseconds | EXAT unix-seconds |"
                      + " PXAT unix-milliseconds | KEEPTTL] FIELDS count field value [field value"
                      + " ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("hincrby", 4, "Adds to an integer in a field.")
              .syntax("key field amount")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("hincrbyfloat", 4, "Adds to a floating-point number in a field.")
              .syntax("key field amount")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("hdel", -3, "Removes fields.")
              .syntax("key field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("hgetdel", -5, "Reads fields and removes them.")
              .syntax("key FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE)),
          command("hgetex", -5, "Reads fields and changes their deadlines.")
              .syntax(
                  "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds |"
                      + " PERSIST] FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, ACCESS)),
          command("hexpire", -6, "Lets fields last for some seconds.")
              .syntax("key seconds [NX | XX | GT | LT] FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hpexpire", -6, "Lets fields last for some milliseconds.")
              .syntax("key milliseconds [NX | XX | GT | LT] FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hexpireat", -6, "Gives fields a deadline in Unix seconds.")
              .syntax("key unix-seconds [NX | XX | GT | LT] FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hpexpireat", -6, "Gives fields a deadline in Unix milliseconds.")
              .syntax("key unix-milliseconds [NX | XX | GT | LT] FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("hpersist", -5, "Removes the deadlines of fields.")
              .syntax("key FIELDS count field [field ...]")
              .flags(WRITE, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("httl", -5, "Gives the seconds that fields have left.")
              .syntax("key FIELDS count field [field ...]")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("hpttl", -5, "Gives the milliseconds that fields have left.")
              .syntax("key FIELDS count field [field ...]")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("hexpiretime", -5, "Gives the deadlines of fields in Unix seconds.")
              .syntax("key FIELDS count field [field ...]")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("hpexpiretime", -5, "Gives the deadlines of fields in Unix milliseconds.")
              .syntax("key FIELDS count field [field ...]")
              .flags(READONLY, FAST)
              .categories(HASH)
              .keys(KeySpec.at(1, RO, ACCESS)));

  private HashSpecs() {}
}
