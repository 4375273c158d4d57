package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.GEO;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.OW;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;

import java.util.List;

/** Commands on places, which are members of sorted sets. */
final class GeoSpecs {
  private static final KeySpec READ = KeySpec.at(1, RO, ACCESS);

  private static final String UNIT = "(M | KM | FT | MI)";
  private static final String ORDER = " [ASC | DESC] [COUNT count [ANY]]";
  private static final String DETAILS = " [WITHCOORD] [WITHDIST] [WITHHASH]";
  private static final String RADIUS = "radius " + UNIT + ORDER + DETAILS;
  private static final String STORE = " [STORE destination | STOREDIST destination]";
  private static final String AREA =
      "[FROMMEMBER member | FROMLONLAT longitude latitude] (BYRADIUS radius "
          + UNIT
          + " | BYBOX width height "
          + UNIT
          + " | BYPOLYGON corners longitude latitude [longitude latitude ...])";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "geo",
          command("geoadd", -5, "Adds places, or moves them.")
              .syntax(
                  "key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]")
              .flags(WRITE, DENYOOM)
              .categories(GEO)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("geopos", -2, "Reads the coordinates of places.")
              .syntax("key [member ...]")
              .flags(READONLY)
              .categories(GEO)
              .keys(READ),
          command("geohash", -2, "Reads the geohashes of places.")
              .syntax("key [member ...]")
              .flags(READONLY)
              .categories(GEO)
              .keys(READ),
          command("geodist", -4, "Measures the distance between two places.")
              .syntax("key member other [M | KM | FT | MI]")
              .flags(READONLY)
              .categories(GEO)
              .keys(READ),
          command("geosearch", -7, "Finds the places in a circle, a box or a polygon.")
              .syntax("key " + AREA + ORDER + DETAILS)
              .flags(READONLY)
              .categories(GEO)
              .keys(READ),
          command("geosearchstore", -8, "Stores what GEOSEARCH finds.")
              .syntax("destination source " + AREA + ORDER + " [STOREDIST]")
              .flags(WRITE, DENYOOM)
              .categories(GEO)
              .keys(KeySpec.at(1, OW, UPDATE), KeySpec.at(2, RO, ACCESS)),
          command("georadius", -6, "The old form of GEOSEARCH around a point.")
              .syntax("key longitude latitude " + RADIUS + STORE)
              .flags(WRITE, DENYOOM)
              .categories(GEO)
              .keys(
                  READ,
                  KeySpec.after("STORE", 6, OW, UPDATE),
                  KeySpec.after("STOREDIST", 6, OW, UPDATE)),
          command("georadius_ro", -6, "Like GEORADIUS, but never stores.")
              .syntax("key longitude latitude " + RADIUS)
              .flags(READONLY)
              .categories(GEO)
              .keys(READ),
          command("georadiusbymember", -5, "The old form of GEOSEARCH around a member.")
              .syntax("key member " + RADIUS + STORE)
              .flags(WRITE, DENYOOM)
              .categories(GEO)
              .keys(
                  READ,
                  KeySpec.after("STORE", 5, OW, UPDATE),
                  KeySpec.after("STOREDIST", 5, OW, UPDATE)),
          command("georadiusbymember_ro", -5, "Like GEORADIUSBYMEMBER, but never stores.")
              .syntax("key member " + RADIUS)
              .flags(READONLY)
              .categories(GEO)
              .keys(READ));

  private GeoSpecs() {}
}
