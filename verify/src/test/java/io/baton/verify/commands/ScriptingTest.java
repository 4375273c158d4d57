package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.Words;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scripts and functions beside Valkey's. */
class ScriptingTest {
  private static final String LIBRARY =
      "#!lua name=lib\nredis.register_function{function_name = 'f', flags = {'no-writes'},"
          + " callback = function() return '%s' end}".formatted("compressible ".repeat(9));

  @AutoClose private final Servers servers;

  ScriptingTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void repliesAgree() throws IOException {
    RespClient baton = servers.connect(servers.baton());
    RespClient valkey = servers.connect(servers.valkey());
    assertThat(differences(requests(), baton, valkey)).isEmpty();
  }

  @Test
  void eachRestoresTheOthersDump() throws IOException {
    RespClient baton = servers.connect(servers.baton());
    RespClient valkey = servers.connect(servers.valkey());
    valkey.require("FUNCTION", "LOAD", LIBRARY);
    Reply listing = valkey.require("FUNCTION", "LIST", "WITHCODE");

    restore(valkey, baton);
    valkey.require("FUNCTION", "FLUSH");
    restore(baton, valkey);

    assertThat(valkey.require("FUNCTION", "LIST", "WITHCODE")).isEqualTo(listing);
  }

  @Test
  void librariesAndEffectsPassFromValkeyThroughBatonToValkey() throws IOException {
    Endpoint origin = servers.valkey();
    RespClient first = servers.connect(origin);
    first.require("FUNCTION", "LOAD", LIBRARY);
    Endpoint middle = servers.baton(Servers.replicaOf(origin));
    RespClient baton = servers.connect(middle);
    Servers.awaitCaughtUp(baton, first);
    baton.require("REPLICAOF", "NO", "ONE");
    baton.require("SCRIPT", "LOAD", "return 1");
    RespClient last = servers.connect(servers.valkey(Servers.replicaOf(middle)));
    Servers.awaitCaughtUp(last, baton);

    baton.require("EVAL", "redis.call('INCR', 'n') redis.call('INCR', 'n')", "0");

    Servers.awaitCaughtUp(last, baton);
    assertThat(last.require("GET", "n").asText()).isEqualTo("2");
    assertThat(last.require("FCALL", "f", "0")).isEqualTo(first.require("FCALL", "f", "0"));
  }

  static List<String> differences(List<String> lines, RespClient baton, RespClient valkey)
      throws IOException {
    List<String> differences = new ArrayList<>();
    for (String line : lines) {
      List<byte[]> request = Words.split(line.getBytes(UTF_8), 0, line.length());
      Reply expected = ask(valkey, request);
      Reply actual = ask(baton, request);
      if (!actual.equals(expected) && !line.startsWith("hello")) {
        differences.add(line + " gave " + actual + " instead of " + expected);
      }
    }
    return differences;
  }

  private static void restore(RespClient from, RespClient to) throws IOException {
    byte[] payload = ((Reply.Bulk) from.require("FUNCTION", "DUMP")).bytes();
    List<byte[]> request = List.of("FUNCTION".getBytes(UTF_8), "RESTORE".getBytes(UTF_8), payload);
    assertThat(ask(to, request).asText()).isEqualTo("OK");
  }

  private static Reply ask(RespClient client, List<byte[]> request) throws IOException {
    client.send(request);
    client.flush();
    return client.receive();
  }

  static List<String> requests() throws IOException {
    try (InputStream in = ScriptingTest.class.getResourceAsStream("scripting.txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .toList();
    }
  }
}
