package io.baton.proxy.session;

import static java.util.stream.Collectors.joining;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.proxy.session.CommandBinding.Ordering;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** CLIENT LIST, KILL and INFO, which are about this proxy's clients. */
final class ProxyClientCommands {
  /** No node has a client of this ID, so a command on it only tests the right to send that. */
  private static final String NOBODY = Long.toString(Long.MAX_VALUE);

  private static final String NEGATION = "not-";

  private ProxyClientCommands() {}

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.ALONE, ProxyClientCommands::list, "client|list");
    commands.add(Ordering.ALONE, ProxyClientCommands::kill, "client|kill");
    commands.add(
        Ordering.LOCAL,
        call -> call.reply(out -> out.verbatim(ProxyClientLine.of(call.session()).text())),
        "client|info");
  }

  private static void list(ProxyCall call) {
    ifNodeAgrees(
        call,
        () -> filter(call, /* skipsCaller= */ false),
        wanted ->
            call.reply(
                visit(call, wanted, _ -> {})
                    .thenApply(
                        lines ->
                            new Reply.Scalar(
                                '=',
                                lines.stream()
                                    .sorted(Comparator.comparingLong(ProxyClientLine::id))
                                    .map(ProxyClientLine::text)
                                    .collect(joining())))));
  }

  private static void kill(ProxyCall call) {
    boolean byAddress = call.count() == 3;
    Consumer<ProxySession> end =
        victim -> {
          if (victim.equals(call.session())) {
            victim.endAfterReplies();
          } else {
            victim.close();
          }
        };
    ifNodeAgrees(
        call,
        () ->
            byAddress ? has("addr", call.request().text(2)) : filter(call, /* skipsCaller= */ true),
        wanted ->
            call.reply(
                visit(call, wanted, end)
                    .thenApply(
                        killed -> byAddress ? oneKilled(killed) : new Reply.Int(killed.size()))));
  }

  /** A node judges the right and the filters first, as it alone knows the users and databases. */
  private static void ifNodeAgrees(
      ProxyCall call,
      Supplier<Predicate<ProxyClientLine>> filter,
      Consumer<Predicate<ProxyClientLine>> action) {
    Runnable next;
    try {
      Predicate<ProxyClientLine> wanted = filter.get();
      next = () -> action.accept(wanted);
    } catch (CommandRefusal refusal) {
      next = () -> call.recipient().fail(refusal.error());
    }
    call.ifPermitted(next, forNobody(call.request()));
  }

  /** The same command with its IDs replaced, which a node would take for its own clients'. */
  private static String[] forNobody(Request request) {
    List<String> words = new ArrayList<>(List.of("CLIENT", request.text(1)));
    for (int at = 2; at + 1 < request.count(); at = nextFilter(request, at)) {
      if (!takesIds(request, at)) {
        words.addAll(List.of(request.text(at), request.text(at + 1)));
      }
    }
    words.addAll(List.of("ID", NOBODY));
    return words.toArray(String[]::new);
  }

  private static boolean takesIds(Request request, int filter) {
    return request.is(filter, "ID") || request.is(filter, "NOT-ID");
  }

  /** Only ID takes several values. */
  private static int nextFilter(Request request, int at) {
    int next = at + 2;
    while (request.text(at).matches("(?i)(not-)?id")
        && next < request.count()
        && request.text(next).matches("-?\\d+")) {
      next++;
    }
    return next;
  }

  private static Reply oneKilled(List<ProxyClientLine> killed) {
    return killed.isEmpty() ? new Reply.Failure("ERR No such client") : new Reply.Status("OK");
  }

  private static CompletableFuture<List<ProxyClientLine>> visit(
      ProxyCall call, Predicate<ProxyClientLine> wanted, Consumer<ProxySession> action) {
    return call.session()
        .owner()
        .all()
        .visit(
            call.backend(),
            client -> {
              Optional<ProxyClientLine> line =
                  Optional.of(ProxyClientLine.of(client)).filter(wanted);
              line.ifPresent(_ -> action.accept(client));
              return line;
            });
  }

  private static Predicate<ProxyClientLine> filter(ProxyCall call, boolean skipsCaller) {
    Request request = call.request();
    List<Predicate<ProxyClientLine>> conditions = new ArrayList<>();
    boolean skips = skipsCaller;
    for (int at = 2; at < call.count(); at = nextFilter(request, at)) {
      if (at + 1 == call.count()) {
        throw new CommandRefusal("ERR syntax error");
      }
      String name = request.text(at).toLowerCase(Locale.ROOT);
      if (name.equals("skipme")) {
        skips = Arguments.yesOrNo(request, at + 1);
      } else if (name.startsWith(NEGATION) && !name.matches("not-(maxage|idle)")) {
        conditions.add(condition(name.substring(NEGATION.length()), request, at + 1).negate());
      } else {
        conditions.add(condition(name, request, at + 1));
      }
    }
    long skipped = skips ? call.session().identity().id : 0;
    return line -> line.id() != skipped && conditions.stream().allMatch(each -> each.test(line));
  }

  private static Predicate<ProxyClientLine> condition(String name, Request request, int position) {
    String value = request.text(position);
    return switch (name) {
      case "id" -> {
        Set<Long> ids =
            IntStream.range(position, nextFilter(request, position - 1))
                .mapToObj(at -> positive(request, at, "client-id", "ERR syntax error"))
                .collect(Collectors.toSet());
        yield line -> ids.contains(line.id());
      }
      case "addr", "laddr", "user", "name", "lib-name", "lib-ver" -> has(name, value);
      case "db" ->
          has(
              name,
              Long.toString(
                  Arguments.integer(
                      request, position, "ERR DB is not an integer or out of range")));
      case "maxage" -> atLeast("age", seconds(request, position, name));
      case "idle" -> atLeast(name, seconds(request, position, name));
      case "ip" -> line -> line.field("addr").replaceAll("^\\[|]?:\\d+$", "").equals(value);
      case "flags", "capa" ->
          line -> value.chars().allMatch(letter -> line.field(name).indexOf(letter) >= 0);
      case "type" -> ofType(value);
      default -> throw new CommandRefusal("ERR syntax error");
    };
  }

  private static Predicate<ProxyClientLine> ofType(String type) {
    return switch (type.toLowerCase(Locale.ROOT)) {
      case "normal" -> line -> !line.field("flags").contains("P");
      case "pubsub" -> line -> line.field("flags").contains("P");
      case "master", "primary", "slave", "replica" -> _ -> false;
      default -> throw new CommandRefusal("ERR Unknown client type '" + type + "'");
    };
  }

  private static Predicate<ProxyClientLine> has(String field, String value) {
    return line -> line.field(field).equals(value);
  }

  private static Predicate<ProxyClientLine> atLeast(String field, long least) {
    return line -> line.number(field) >= least;
  }

  private static long seconds(Request request, int position, String what) {
    return positive(request, position, what, "ERR " + what + " is not an integer or out of range");
  }

  private static long positive(Request request, int position, String what, String ifNoInteger) {
    long value = Arguments.integer(request, position, ifNoInteger);
    if (value <= 0) {
      throw new CommandRefusal("ERR " + what + " should be greater than 0");
    }
    return value;
  }
}
