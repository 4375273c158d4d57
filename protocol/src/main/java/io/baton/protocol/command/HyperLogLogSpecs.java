package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.HYPERLOGLOG;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.INSERT;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;

import java.util.List;

/** Commands that estimate how many distinct elements were seen. */
final class HyperLogLogSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "hyperloglog",
          command("pfadd", -2, "Adds elements to a HyperLogLog.")
              .syntax("key [element ...]")
              .flags(WRITE, DENYOOM, FAST)
              .categories(HYPERLOGLOG)
              .keys(KeySpec.at(1, RW, INSERT)),
          command("pfcount", -2, "Estimates the distinct elements of HyperLogLogs together.")
              .syntax("key [key ...]")
              .flags(READONLY, CommandFlag.MAY_REPLICATE)
              .categories(HYPERLOGLOG)
              .keys(KeySpec.from(1, 1, RW, ACCESS)),
          command("pfmerge", -2, "Merges HyperLogLogs into another.")
              .syntax("destination [source ...]")
              .flags(WRITE, DENYOOM)
              .categories(HYPERLOGLOG)
              .keys(KeySpec.at(1, RW, ACCESS, INSERT), KeySpec.from(2, 1, RO, ACCESS)));

  private HyperLogLogSpecs() {}
}
