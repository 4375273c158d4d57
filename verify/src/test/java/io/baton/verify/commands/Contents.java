package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** All that a server holds, read with ordinary commands. */
public final class Contents {
  private static final Map<String, String> READERS = Family.merged(Family::readers);
  private static final Map<String, String> DEADLINE_READERS =
      Family.merged(Family::deadlineReaders);

  private Contents() {}

  public static void compare(
      String place, Map<String, List<Object>> actual, Map<String, List<Object>> expected) {
    assertThat(actual.keySet()).as(place).hasSameElementsAs(expected.keySet());
    actual.forEach(
        (key, parts) ->
            assertThat(parts).as("%s, key %s", place, key).isEqualTo(expected.get(key)));
  }

  /** Each key's value, and its deadline or only whether it has one. */
  public static Map<String, List<Object>> of(
      RespClient server, int databases, boolean exactDeadlines) throws IOException {
    Map<String, List<Object>> contents = new TreeMap<>();
    server.require("HELLO", "3");
    for (int database = 0; database < databases; database++) {
      server.require("SELECT", Integer.toString(database));
      Map<String, List<String>> questions = new TreeMap<>();
      for (Map.Entry<String, String> key : typesOfKeys(server).entrySet()) {
        List<String> templates =
            new ArrayList<>(List.of("PEXPIRETIME $key", READERS.get(key.getValue())));
        if (exactDeadlines && DEADLINE_READERS.containsKey(key.getValue())) {
          templates.add(DEADLINE_READERS.get(key.getValue()));
        }
        for (String template : templates) {
          send(server, template, key.getKey());
        }
        questions.put(key.getKey(), templates);
      }
      for (Map.Entry<String, List<String>> asked : questions.entrySet()) {
        long deadline = server.receive().asLong();
        List<Object> parts =
            new ArrayList<>(List.of(exactDeadlines ? deadline : Long.signum(deadline)));
        while (parts.size() < asked.getValue().size()) {
          parts.add(Likeness.unordered(server.receive()));
        }
        contents.put(database + " " + asked.getKey(), parts);
      }
    }
    return contents;
  }

  private static SortedMap<String, String> typesOfKeys(RespClient server) throws IOException {
    List<String> keys =
        server.require("KEYS", "*").asList().stream()
            .map(key -> new String(((Reply.Bulk) key).bytes(), ISO_8859_1))
            .toList();
    for (String key : keys) {
      send(server, "TYPE $key", key);
    }
    SortedMap<String, String> types = new TreeMap<>();
    for (String key : keys) {
      types.put(key, server.receive().asText());
    }
    return types;
  }

  private static void send(RespClient server, String template, String key) throws IOException {
    server.send(
        Requests.encode(
            Stream.of(template.split(" ", -1)).map(w -> w.replace("$key", key)).toList()));
  }
}
