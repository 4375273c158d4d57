package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.STRING;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.RO;

import java.util.List;

/** Commands on strings. */
final class StringSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "string",
          command("get", 2, "Reads a string.")
              .syntax("key")
              .flags(READONLY, FAST)
              .categories(STRING)
              .keys(KeySpec.at(1, RO, ACCESS)));

  private StringSpecs() {}
}
