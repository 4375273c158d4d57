package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

final class GeoFamily implements Family {
  private static final String DETAILS = " WITHDIST? WITHCOORD? WITHHASH?";
  private static final String ORDER = " ASC|DESC COUNT+$rank?";

  /**
   * STOREDIST only gets as far as its errors: the last bit of a distance depends on the library.
   */
  @Override
  public List<String> templates() {
    return List.of(
        "GEOADD $geoKey NX|XX? XX|CH?" + " $longitude $latitude $place".repeat(8),
        "GEOADD $geoKey $longitude|181|junk $latitude|-86|inf $place",
        "GEOPOS|GEOHASH $geoKey $place? $place?",
        "GEODIST $geoKey $place $place $unit?",
        "GEOSEARCH $geoKey FROMMEMBER+$place|FROMLONLAT+$longitude+$latitude"
            + " BYRADIUS+$extent+$unit|BYBOX+$extent+$extent+$unit"
            + ORDER
            + DETAILS,
        "GEOSEARCH $geoKey BYPOLYGON 3|3|3|2|9"
            + " $longitude $latitude".repeat(3)
            + ORDER
            + DETAILS,
        "GEOSEARCH $geoKey FROMMEMBER+$place? BYRADIUS+1+m? BYBOX+1+1+m? ANY? STOREDIST?",
        "GEOSEARCHSTORE $geoKey $geoKey FROMMEMBER $place BYRADIUS $extent $unit COUNT+$rank?"
            + " WITHHASH?",
        "GEORADIUS|GEORADIUS_RO $geoKey $longitude $latitude $extent $unit STORE+$geoKey?"
            + ORDER
            + DETAILS,
        "GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO $geoKey $place $extent $unit STORE+$geoKey?"
            + ORDER
            + DETAILS);
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "geoKey",
        oneOf("geo1", "geo2").orSometimes(oneOf("geo1", "geo3")),
        "place",
        random -> "place" + random.nextInt(20),
        "longitude",
        random -> Double.toString(random.nextDouble(-20, 20)),
        "latitude",
        random -> Double.toString(random.nextDouble(30, 60)),
        "extent",
        oneOf("300", "800", "1500.5").orSometimes(oneOf("0", "-1", "junk")),
        "unit",
        oneOf("km", "MI").orSometimes(oneOf("m", "ft", "yd")));
  }
}
