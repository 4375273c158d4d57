package io.baton.node.aof;

import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.shared.RopeSlice;

/**
 * A command that no server has, logged ahead of the records of a slot move. Other servers would
 * pass over those records and load the wrong keys, but refuse a file with an unknown command.
 */
public final class MoveMarker {
  private static final String NAME = "BATON-MOVED-SLOTS";

  private MoveMarker() {}

  public static boolean matches(Request request) {
    return request.count() == 1 && request.is(0, NAME);
  }

  static RopeSlice command() {
    return RopeSlice.of(RespWriter.encode(NAME));
  }
}
