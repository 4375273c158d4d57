package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.BITMAP;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.KeySpec.Use.VARIABLE_FLAGS;

import java.util.List;

/** Commands on the bits of strings. */
final class BitmapSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "bitmap",
          command("setbit", 4, "Sets one bit of a string, and gives its old value.")
              .syntax("key offset value")
              .flags(WRITE, DENYOOM)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE)),
          command("getbit", 3, "Reads one bit of a string.")
              .syntax("key offset")
              .flags(READONLY, FAST)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("bitcount", -2, "Counts the set bits of a string.")
              .syntax("key [start [end [BYTE | BIT]]]")
              .flags(READONLY)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("bitpos", -3, "Finds the first set or clear bit of a string.")
              .syntax("key bit [start [end [BYTE | BIT]]]")
              .flags(READONLY)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("bitop", -4, "Combines strings bit by bit, and stores the result.")
              .syntax(
                  "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destination key [key ...]")
              .flags(WRITE, DENYOOM)
              .categories(BITMAP)
              .keys(KeySpec.at(2, OW, UPDATE), KeySpec.from(3, 1, RO, ACCESS)),
          command("bitfield", -2, "Reads and changes integers of any width inside a string.")
              .syntax(
                  "key [GET type offset | SET type offset value | INCRBY type offset amount |"
                      + " OVERFLOW <WRAP | SAT | FAIL> ...]")
              .flags(WRITE, DENYOOM)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RW, ACCESS, UPDATE, VARIABLE_FLAGS)),
          command("bitfield_ro", -2, "Reads integers of any width inside a string.")
              .syntax("key [GET type offset ...]")
              .flags(READONLY, FAST)
              .categories(BITMAP)
              .keys(KeySpec.at(1, RO, ACCESS)));

  private BitmapSpecs() {}
}
