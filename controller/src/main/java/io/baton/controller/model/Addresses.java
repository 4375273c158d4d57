package io.baton.controller.model;

import io.baton.protocol.SlotSet;
import io.baton.protocol.runtime.Endpoint;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads addresses and slots as operators write them. */
public final class Addresses {
  private static final Pattern HOST_AND_PORT = Pattern.compile("\\[?([\\w.:%-]+)]?:(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  private Addresses() {}

  /** HOST:PORT, where an IPv6 address may be in brackets. */
  public static Optional<Endpoint> tryParse(String text) {
    Matcher match = HOST_AND_PORT.matcher(text);
    int port = match.matches() ? Integer.parseInt(match.group(2)) : 0;
    return port < 1 || port > MAX_PORT
        ? Optional.empty()
        : Optional.of(new Endpoint(match.group(1), port));
  }

  public static Endpoint parse(String text) {
    return tryParse(text).orElseThrow(() -> Refusal.invalid("'%s' is not HOST:PORT", text));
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
