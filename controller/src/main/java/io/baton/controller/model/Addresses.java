package io.baton.controller.model;

import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;

/** Reads addresses and slots as operators write them. */
public final class Addresses {

  private Addresses() {}

  public static Endpoint parse(String text) {
    return Endpoint.tryParse(text)
        .orElseThrow(() -> Refusal.invalid("'%s' is not HOST:PORT", text));
  }

  /** A list of slots and ranges. */
  public static SlotSet slots(String text) {
    try {
      return SlotSet.parse(text);
    } catch (IllegalArgumentException e) {
      throw Refusal.invalid("'%s' is not a list of slots from 0 to 16383, such as 0-99,200", text);
    }
  }

  /** The form for a URL, with brackets round an IPv6 address. */
  public static String authority(Endpoint endpoint) {
    return endpoint.host().contains(":")
        ? "[" + endpoint.host() + "]:" + endpoint.port()
        : endpoint.toString();
  }
}
