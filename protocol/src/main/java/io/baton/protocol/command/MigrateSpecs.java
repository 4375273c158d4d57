package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.ASKING;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.MAY_WRITE;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.INCOMPLETE;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_CLUSTER;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_ONE_NODE;

import io.baton.protocol.resp.Request;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** Commands that move keys one by one. */
final class MigrateSpecs {
  private static final int KEY = 3;
  private static final int FIRST_OPTION = 6;
  private static final KeySpec ONE_KEY = KeySpec.at(KEY, RW, ACCESS, DELETE);

  /** How COMMAND INFO describes the KEYS option. It is only a hint: a key may be named KEYS. */
  private static final KeySpec AFTER_KEYS =
      new KeySpec(-2, -1, 1, "KEYS", EnumSet.of(RW, ACCESS, DELETE, INCOMPLETE));

  private static final List<CommandSpec> GENERIC =
      CommandSpec.group(
          "generic",
          command("migrate", -6, "Moves keys to another server.")
              .syntax(
                  "host port key db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username"
                      + " password] [KEYS key [key ...]]")
              .flags(WRITE)
              .categories(KEYSPACE, DANGEROUS)
              .keys(ONE_KEY, AFTER_KEYS)
              .keysFoundBy(MigrateSpecs::migratedKeys)
              .tips("nondeterministic_output")
              .proxy(REFUSED_FOR_ONE_NODE));

  private static final List<CommandSpec> CLUSTER =
      CommandSpec.group(
          "cluster",
          command("asking", 1, "Lets the next command use a slot that this node is importing.")
              .flags(FAST)
              .categories(CONNECTION)
              .proxy(REFUSED_FOR_CLUSTER),
          command("restore-asking", -4, "RESTORE, also in a slot that this node is importing.")
              .syntax("key milliseconds payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ count]")
              .flags(WRITE, DENYOOM, ASKING)
              .categories(KEYSPACE, DANGEROUS)
              .keys(KeySpec.at(1, OW, UPDATE))
              .proxy(REFUSED_FOR_ONE_NODE),
          command("cluster|setslot", -4, "Opens a slot for MIGRATE, closes it, or hands it over.")
              .syntax(
                  "slot (IMPORTING id | MIGRATING id | NODE id | STABLE) [TIMEOUT milliseconds]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING, MAY_WRITE)
              .proxy(REFUSED_FOR_CLUSTER));

  static final List<CommandSpec> ALL = Stream.concat(GENERIC.stream(), CLUSTER.stream()).toList();

  private MigrateSpecs() {}

  private static KeySpec migratedKeys(Request request) {
    for (int at = FIRST_OPTION; at < request.count() && request.length(KEY) == 0; at++) {
      if (request.is(at, "KEYS")) {
        return KeySpec.from(at + 1, 1, RW, ACCESS, DELETE);
      }
      at += request.is(at, "AUTH") ? 1 : request.is(at, "AUTH2") ? 2 : 0;
    }
    return ONE_KEY;
  }
}
