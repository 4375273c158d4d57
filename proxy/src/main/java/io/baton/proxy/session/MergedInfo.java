package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** INFO as one server would give it: the first shard's, with the counts of all added up. */
record MergedInfo(Supplier<String> proxyInfo) {
  private static final Set<String> SUMMED_SECTIONS =
      Set.of("# Clients", "# Memory", "# Stats", "# Keyspace");
  private static final Set<String> SECTIONS_WITH_THE_PROXY =
      Set.of("proxy", "all", "everything", "default");
  private static final Pattern COUNT = Pattern.compile("\\d{1,18}");

  void run(ProxyCall call) {
    boolean withProxy =
        call.count() == 1
            || IntStream.range(1, call.count())
                .anyMatch(
                    i ->
                        SECTIONS_WITH_THE_PROXY.contains(
                            call.request().text(i).toLowerCase(Locale.ROOT)));
    call.reply(
        ShardCommands.askAll(call, call.bytes())
            .thenApply(
                replies ->
                    new Reply.Scalar('=', merge(replies, withProxy ? proxyInfo.get() : ""))));
  }

  private static String merge(List<Reply> replies, String proxySection) {
    Map<String, Map<String, String>> sections = new LinkedHashMap<>();
    replies.forEach(reply -> addTo(sections, reply.asText()));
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
