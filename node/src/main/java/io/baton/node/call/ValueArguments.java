package io.baton.node.call;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.resp.Request;

/**
 * Says which arguments a handler reads with {@link Call#value}, so that a long one can stay in its
 * pages. Any other long argument is copied to the heap before its command is routed.
 */
final class ValueArguments {
  private ValueArguments() {}

  static boolean include(CommandSpec spec, int position, Request request) {
    return switch (spec.name()) {
      case "ping", "echo" -> position == 1;
      case "set", "setnx", "getset", "append" -> position == 2;
      case "setex", "psetex", "setrange", "hsetnx", "lset", "restore", "restore-asking" ->
          position == 3;
      case "linsert" -> position == 4;
      case "lpush", "rpush", "lpushx", "rpushx" -> position >= 2;
      case "mset", "msetnx" -> position >= 2 && position % 2 == 0;
      case "msetex", "hset", "hmset" -> position >= 3 && position % 2 == 1;
      case "hsetex" -> isFieldValue(position, request);
      default -> false;
    };
  }

  private static boolean isFieldValue(int position, Request request) {
    int keyword = 2;
    while (keyword < position && !request.is(keyword, "FIELDS")) {
      keyword++;
    }
    return position >= keyword + 3 && (position - keyword) % 2 == 1;
  }
}
