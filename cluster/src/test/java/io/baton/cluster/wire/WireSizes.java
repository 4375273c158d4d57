package io.baton.cluster.wire;

/** The parts of {@link Wire} that the tests of other packages need. */
public final class WireSizes {
  public static final int LENGTH_AT = Wire.LENGTH_AT;
  public static final int LIGHT_BYTES = Wire.LIGHT_BYTES;
  public static final int HEADER_BYTES = Wire.HEADER_BYTES;
  public static final int GOSSIP_ENTRY_BYTES = Wire.GOSSIP_ENTRY_BYTES;

  private WireSizes() {}
}
