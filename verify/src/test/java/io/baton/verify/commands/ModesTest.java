package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares with Valkey's all that one connection hears while it subscribes, tracks and mutes itself
 * at random. A request may then have no reply or several.
 */
class ModesTest {
  private static final List<String> TEMPLATES =
      List.of(
          "HELLO+2|HELLO+3|HELLO+3|PING|PING+hello",
          "SUBSCRIBE|UNSUBSCRIBE|SSUBSCRIBE|SUNSUBSCRIBE a|b a|b?",
          "PSUBSCRIBE+a*|PUNSUBSCRIBE+a*|PUNSUBSCRIBE",
          "PUBLISH|SPUBLISH a|b message",
          "PUBSUB NUMPAT|NUMSUB+a+b|SHARDNUMSUB+a|CHANNELS+a*|SHARDCHANNELS+b",
          "CLIENT TRACKING ON|ON|OFF OPTIN|OPTOUT|BCAST+PREFIX+z? NOLOOP?",
          "CLIENT CACHING+yes|CACHING+no|TRACKINGINFO|GETREDIR",
          "CLIENT REPLY ON|ON|SKIP|OFF",
          "GET+a|GET+b|MGET+a+b",
          "SET a|b value",
          "MULTI|EXEC|EXEC|WAITAOF+0+0+0|WAITAOF+1+0+0");

  @AutoClose private final Servers servers;

  ModesTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void aConnectionHearsWhatItWouldFromValkey() throws IOException {
    var valkey = servers.valkey();
    var baton = servers.baton();
    Requests requests = new Requests(1, TEMPLATES);
    for (int i = 0; i < 400; i++) {
      List<List<String>> pipeline = Stream.generate(requests::next).limit(12).toList();
      List<Reply> ours = transcript(servers.connect(baton), pipeline);
      List<Reply> theirs = transcript(servers.connect(valkey), pipeline);
      for (int at = 0; at < Math.min(ours.size(), theirs.size()); at++) {
        assertThat(ours.get(at)).as("reply %d to %s", at, pipeline).isEqualTo(theirs.get(at));
      }
      assertThat(ours).as("%s", pipeline).hasSameSizeAs(theirs);
    }
  }

  private static List<Reply> transcript(RespClient client, List<List<String>> pipeline)
      throws IOException {
    try (client) {
      for (List<String> request : pipeline) {
        client.send(Requests.encode(request));
      }
      client.send("RESET");
      client.send("ECHO", "end");
      List<Reply> heard = new ArrayList<>();
      for (Reply reply = client.receive(); !reply.toString().equals("end"); ) {
        heard.add(withoutGreeting(reply));
        reply = client.receive();
      }
      return heard;
    }
  }

  /** HELLO names the server, also from inside a transaction. */
  private static Reply withoutGreeting(Reply reply) {
    if (reply instanceof Reply.Aggregate(char type, List<Reply> elements)) {
      boolean greeting = !elements.isEmpty() && elements.getFirst().toString().equals("server");
      return new Reply.Aggregate(
          type, greeting ? List.of() : elements.stream().map(ModesTest::withoutGreeting).toList());
    }
    return reply;
  }
}
