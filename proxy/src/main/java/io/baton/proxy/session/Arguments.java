package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.Numbers;
import io.baton.protocol.resp.Request;

/** Reads the arguments of the commands that the proxy answers itself. */
final class Arguments {
  static final String NOT_AN_INTEGER = "ERR value is not an integer or out of range";

  private Arguments() {}

  static long integer(Request request, int position, String error) {
    try {
      return Numbers.parseLong(request.array(), request.offset(position), request.length(position));
    } catch (NumberFormatException e) {
      throw new CommandRefusal(error);
    }
  }

  /** An argument with one byte in each character, so that no byte is lost. */
  static String exactText(Request request, int position) {
    return new String(
        request.array(), request.offset(position), request.length(position), ISO_8859_1);
  }

  static boolean yesOrNo(Request request, int position) {
    if (!request.is(position, "YES") && !request.is(position, "NO")) {
      throw new CommandRefusal("ERR syntax error");
    }
    return request.is(position, "YES");
  }
}
