package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.AclCategory.LIST;
import static io.baton.protocol.command.AclCategory.SET;
import static io.baton.protocol.command.AclCategory.SORTEDSET;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;

import java.util.List;

/** Sorting the elements of a collection. */
final class SortSpecs {
  private static final KeySpec SORTED = KeySpec.at(1, RO, ACCESS);
  private static final KeySpec PATTERNS = KeySpec.inSortOptions("", RO, ACCESS);

  private static final String SYNTAX =
      "key [BY pattern] [LIMIT offset count] [GET pattern ...] [ASC | DESC] [ALPHA]";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "generic",
          command(
                  "sort",
                  -2,
                  "Sorts a list, set or sorted set, by its elements or by keys named after them.")
              .syntax(SYNTAX + " [STORE destination]")
              .flags(WRITE, DENYOOM)
              .categories(SET, SORTEDSET, LIST, DANGEROUS)
              .keys(SORTED, PATTERNS, KeySpec.inSortOptions("STORE", OW, UPDATE)),
          command("sort_ro", -2, "Like SORT, but never stores.")
              .syntax(SYNTAX)
              .flags(READONLY)
              .categories(SET, SORTEDSET, LIST, DANGEROUS)
              .keys(SORTED, PATTERNS));

  private SortSpecs() {}
}
