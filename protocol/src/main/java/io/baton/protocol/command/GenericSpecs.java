package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.AclCategory.KEYSPACE;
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
import static io.baton.protocol.command.ProxyPolicy.Merge.CONCATENATE;
import static io.baton.protocol.command.ProxyPolicy.Merge.RANDOM;
import static io.baton.protocol.command.ProxyPolicy.Merge.SUM;

import io.baton.protocol.command.ProxyPolicy.AllKeys;
import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import io.baton.protocol.command.ProxyPolicy.Split;
import java.util.List;

/** Commands on keys of any type. */
final class GenericSpecs {

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "generic",
          command("del", -2, "Removes keys.")
              .syntax("key [key ...]")
              .flags(WRITE)
              .categories(KEYSPACE)
              .keys(KeySpec.from(1, 1, RM, DELETE))
              .tips("request_policy:multi_shard", "response_policy:agg_sum")
              .proxy(new Split(SUM)),
          command("unlink", -2, "The same as DEL: both free large values in the background.")
              .syntax("key [key ...]")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.from(1, 1, RM, DELETE))
              .tips("request_policy:multi_shard", "response_policy:agg_sum")
              .proxy(new Split(SUM)),
          command("exists", -2, "Counts those of the keys that exist.")
              .syntax("key [key ...]")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.from(1, 1, RO))
              .tips("request_policy:multi_shard", "response_policy:agg_sum")
              .proxy(new Split(SUM)),
          command("touch", -2, "The same as EXISTS, since keys have no access time.")
              .syntax("key [key ...]")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.from(1, 1, RO))
              .tips("request_policy:multi_shard", "response_policy:agg_sum")
              .proxy(new Split(SUM)),
          command("type", 2, "Names the type of a key's value.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO)),
          command("rename", 3, "Gives a key another name, replacing any key of that name.")
              .syntax("key new-key")
              .flags(WRITE)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE), KeySpec.at(2, OW, UPDATE)),
          command("renamenx", 3, "Gives a key another name, if that name is free.")
              .syntax("key new-key")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, ACCESS, DELETE), KeySpec.at(2, OW, INSERT)),
          command("copy", -3, "Copies a key's value and deadline to another key.")
              .syntax("key new-key [DB index] [REPLACE]")
              .flags(WRITE, DENYOOM)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS), KeySpec.at(2, OW, UPDATE)),
          command("move", 3, "Moves a key to another database, if its name is free there.")
              .syntax("key index")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("keys", 2, "Lists every key that matches a pattern.")
              .syntax("pattern")
              .flags(READONLY)
              .categories(KEYSPACE, DANGEROUS)
              .tips("request_policy:all_shards", "nondeterministic_output_order")
              .proxy(new AllKeys(CONCATENATE)),
          command("scan", -2, "Lists keys a few at a time, from cursor 0 until 0 comes back.")
              .syntax("cursor [MATCH pattern] [COUNT count] [TYPE type]")
              .flags(READONLY)
              .categories(KEYSPACE)
              .tips("nondeterministic_output", "request_policy:special", "response_policy:special")
              .proxy(new Emulated(InMulti.IF_STANDALONE)),
          command("randomkey", 1, "Picks a key at random.")
              .flags(READONLY)
              .categories(KEYSPACE)
              .tips(
                  "request_policy:all_shards", "response_policy:special", "nondeterministic_output")
              .proxy(new AllKeys(RANDOM)),
          command("expire", -3, "Has a key expire after some seconds.")
              .syntax("key seconds [NX | XX] [GT | LT]")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("pexpire", -3, "Has a key expire after some milliseconds.")
              .syntax("key milliseconds [NX | XX] [GT | LT]")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("expireat", -3, "Has a key expire at a Unix time in seconds.")
              .syntax("key unix-seconds [NX | XX] [GT | LT]")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("pexpireat", -3, "Has a key expire at a Unix time in milliseconds.")
              .syntax("key unix-milliseconds [NX | XX] [GT | LT]")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("ttl", 2, "Gives the seconds that a key has left.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output"),
          command("pttl", 2, "Gives the milliseconds that a key has left.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output"),
          command("expiretime", 2, "Gives a key's deadline as a Unix time in seconds.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("pexpiretime", 2, "Gives a key's deadline as a Unix time in milliseconds.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("persist", 2, "Removes a key's deadline.")
              .syntax("key")
              .flags(WRITE, FAST)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("dump", 2, "Gives a key's value in the form that RESTORE takes.")
              .syntax("key")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips("nondeterministic_output"),
          command(
                  "restore",
                  -4,
                  "Creates a key from what DUMP gave. With 0 milliseconds it never expires.")
              .syntax("key milliseconds payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ count]")
              .flags(WRITE, DENYOOM)
              .categories(KEYSPACE, DANGEROUS)
              .keys(KeySpec.at(1, OW, UPDATE)));

  private GenericSpecs() {}
}
