package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.resp.Reply;
import io.baton.proxy.backend.Queries;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * INFO as one server would give it: the first shard's, with the counts of all added up. Clients ask
 * for it when they connect, so a shard that does not answer is left out.
 */
final class MergedInfo {
  private static final long PATIENCE_MILLIS = 1000;
  private static final String STATS = "# Stats";

  /** The fields of that section which describe the present. The others count up. */
  private static final Pattern GAUGE =
      Pattern.compile(
          "(instantaneous|pubsub|tracking|current|latest|migrate_cached|slave_expires).*");

  private static final Set<String> SUMMED_SECTIONS =
      Set.of("# Clients", "# Memory", STATS, "# Keyspace");
  private static final Set<String> SECTIONS_WITH_THE_PROXY =
      Set.of("proxy", "all", "everything", "default");
  private static final Pattern COUNT = Pattern.compile("\\d{1,18}");

  private final Supplier<String> proxyInfo;
  private final RunningTotals totals = new RunningTotals();

  MergedInfo(Supplier<String> proxyInfo) {
    this.proxyInfo = proxyInfo;
  }

  void run(ProxyCall call) {
    boolean withProxy =
        call.count() == 1
            || IntStream.range(1, call.count())
                .anyMatch(
                    i ->
                        SECTIONS_WITH_THE_PROXY.contains(
                            call.request().text(i).toLowerCase(Locale.ROOT)));
    byte[] request = call.bytes();
    long mark = totals.mark();
    totals.forgetAllBut(call.backend().routes().nodes());
    List<Endpoint> primaries =
        call.backend().routes().shards().stream().map(SlotMap.Route::primary).toList();
    call.reply(
        Futures.all(primaries.stream().map(node -> ask(call, node, request)).toList())
            .thenCompose(
                replies -> {
                  Map<Endpoint, String> texts = new LinkedHashMap<>();
                  for (int i = 0; i < replies.size(); i++) {
                    if (!(replies.get(i) instanceof Reply.Failure)) {
                      texts.put(primaries.get(i), replies.get(i).asText());
                    }
                  }
                  String own =
                      withProxy
                          ? proxyInfo.get()
                              + "proxy_unreachable_shards:"
                              + (replies.size() - texts.size())
                              + "\r\n"
                          : "";
                  return texts.isEmpty()
                      ? askWhoeverLeads(call, request).thenApply(text -> merge(text, mark, own))
                      : completedFuture(merge(texts, mark, own));
                }));
  }

  private static CompletableFuture<Reply> ask(ProxyCall call, Endpoint node, byte[] request) {
    CompletableFuture<Reply> reply = Queries.ask(call.dispatcher().shared().to(node), request);
    Scheduler.Timer patience =
        call.backend()
            .scheduler()
            .schedule(PATIENCE_MILLIS, () -> reply.complete(RoutedRequest.SLOT_NOT_SERVED));
    return reply.whenComplete((_, _) -> patience.cancel());
  }

  /** With no answer at all, it waits for a primary as any other command does. */
  private static CompletableFuture<Map<Endpoint, String>> askWhoeverLeads(
      ProxyCall call, byte[] request) {
    int slot = call.anySlot();
    return call.dispatcher()
        .ask(request, slot, Effect.READ_OF_PRIMARY)
        .thenApply(ProxyCall::success)
        .thenApply(
            reply ->
                Map.of(requireNonNull(call.backend().routes().primaryOf(slot)), reply.asText()));
  }

  private Reply merge(Map<Endpoint, String> infos, long mark, String proxySection) {
    Map<String, Map<String, String>> sections = new LinkedHashMap<>();
    infos.forEach(
        (node, info) -> {
          Map<String, Map<String, String>> own = new HashMap<>();
          addTo(own, info);
          addTo(sections, info);
          totals.add(node, countersIn(own.getOrDefault(STATS, Map.of())), mark);
        });
    Map<String, String> stats = sections.getOrDefault(STATS, new HashMap<>());
    countersIn(stats).keySet().forEach(name -> stats.put(name, Long.toString(totals.total(name))));
    return new Reply.Scalar('=', textOf(sections, proxySection));
  }

  private static Map<String, Long> countersIn(Map<String, String> stats) {
    return stats.entrySet().stream()
        .filter(
            field ->
                COUNT.matcher(field.getValue()).matches()
                    && !GAUGE.matcher(field.getKey()).matches())
        .collect(Collectors.toMap(Map.Entry::getKey, field -> Long.parseLong(field.getValue())));
  }

  private static String textOf(Map<String, Map<String, String>> sections, String proxySection) {

    List<String> texts = new ArrayList<>();
    sections.forEach(
        (title, fields) -> {
          var text = new StringBuilder(title).append("\r\n");
          fields.forEach(
              (name, value) ->
                  text.append(name).append(':').append(asStandalone(name, value)).append("\r\n"));
          texts.add(text.toString());
        });
    if (!proxySection.isEmpty()) {
      texts.add("# Proxy\r\n" + proxySection);
    }
    return String.join("\r\n", texts);
  }

  private static void addTo(Map<String, Map<String, String>> sections, String info) {
    String title = "";
    for (String line : info.lines().toList()) {
      String[] field = line.split(":", 2);
      if (line.startsWith("#")) {
        title = line;
        sections.putIfAbsent(title, new LinkedHashMap<>());
      } else if (field.length == 2 && sections.containsKey(title)) {
        Map<String, String> fields = requireNonNull(sections.get(title));
        if (!SUMMED_SECTIONS.contains(title)) {
          fields.putIfAbsent(field[0], field[1]);
        } else if (field[0].endsWith("_human") && fields.containsKey(field[0])) {
          // Blank a rounded figure such as used_memory_human, which would contradict the summed
          // one.
          fields.put(field[0], "");
        } else {
          fields.merge(field[0], field[1], MergedInfo::sum);
        }
      }
    }
  }

  /**
   * Adds up whole numbers, also in a list such as {@code keys=1,expires=0}. Others stay the
   * first's.
   */
  private static String sum(String first, String second) {
    String[] ours = first.split("(?<=[=,])|(?=,)", -1);
    String[] theirs = second.split("(?<=[=,])|(?=,)", -1);
    for (int i = 0; i < ours.length && ours.length == theirs.length; i++) {
      boolean average = i > 0 && ours[i - 1].startsWith("avg");
      if (!average && COUNT.matcher(ours[i]).matches() && COUNT.matcher(theirs[i]).matches()) {
        ours[i] = Long.toString(Long.parseLong(ours[i]) + Long.parseLong(theirs[i]));
      }
    }
    return String.join("", ours);
  }

  private static String asStandalone(String name, String value) {
    return switch (name) {
      case "cluster_enabled" -> "0";
      case "redis_mode", "server_mode" -> "standalone";
      default -> value;
    };
  }
}
