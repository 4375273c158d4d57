package io.baton.node.access;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.resp.Request;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the databases that a request uses, for a selector that has only some. */
final class DatabaseUse {
  private DatabaseUse() {}

  static @Nullable Denial check(
      CommandSpec spec, Request request, long selected, Set<Long> allowed) {
    if (spec.name().equals("flushall")
        || spec.name().equals("cluster|flushslot")
        || (spec.usesSelectedDatabase() && !allowed.contains(selected))) {
      return new Denial(Denial.Reason.DATABASE, spec.name());
    }
    return positionsOfOthers(spec, request)
        .mapToObj(request::text)
        .filter(index -> index.matches("\\d{1,18}") && !allowed.contains(Long.parseLong(index)))
        .map(index -> new Denial(Denial.Reason.DATABASE, index))
        .findFirst()
        .orElse(null);
  }

  private static IntStream positionsOfOthers(CommandSpec spec, Request request) {
    return switch (spec.name()) {
      case "select" -> IntStream.of(1);
      case "swapdb" -> IntStream.of(1, 2);
      case "move" -> IntStream.of(2);
      case "copy" -> IntStream.range(4, request.count()).filter(at -> request.is(at - 1, "DB"));
      default -> IntStream.empty();
    };
  }
}
