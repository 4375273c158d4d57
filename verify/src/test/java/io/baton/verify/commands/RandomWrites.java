package io.baton.verify.commands;

import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.Request;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Fills a server with keys of every type and size, by the commands that it understands. */
public final class RandomWrites {
  private static final int PIPELINE = 50;

  private final Requests requests;

  /** Leaves out the templates that match a pattern. */
  public RandomWrites(long seed, String leftOut) {
    requests =
        new Requests(
            seed,
            Family.ALL.stream()
                .flatMap(family -> family.templates().stream())
                .filter(template -> !template.matches("(! )?(FLUSH|HELLO|" + leftOut + ").*"))
                .toList());
  }

  public void send(RespClient server, int commands) throws IOException {
    for (int sent = 0; sent < commands; sent += PIPELINE) {
      List<List<String>> pipeline =
          Stream.generate(requests::next)
              .filter(RandomWrites::matters)
              .limit(PIPELINE)
              .flatMap(RandomWrites::unblocked)
              .toList();
      for (List<String> request : pipeline) {
        server.send(Requests.encode(request));
      }
      for (int i = 0; i < pipeline.size(); i++) {
        try {
          server.receive();
        } catch (IOException e) {
          throw new IOException("no reply to " + pipeline.get(i), e);
        }
      }
    }
  }

  /** One collection of each type, in each encoding that a size can bring about. */
  public static void addCollections(RespClient server, int... sizes) throws IOException {
    for (int size : sizes) {
      for (int i = 0; i < size; i++) {
        String element = "element " + i;
        server.send("RPUSH", "list" + size, element, "" + i * 1000L * i);
        server.send("SADD", "set" + size, element);
        server.send("SADD", "numbers" + size, "" + i * 100_000L * i);
        server.send("ZADD", "zset" + size, "" + i / 3.0, element);
        server.send("HSET", "hash" + size, element, "" + i);
        server.send("XADD", "stream" + size, (i + 1) + "-1", "field" + i % 2, element);
        for (int reply = 0; reply < 6; reply++) {
          server.receive();
        }
      }
      server.require("XGROUP", "CREATE", "stream" + size, "group", "0");
      server.require(
          "XREADGROUP", "GROUP", "group", "c", "COUNT", "2", "STREAMS", "stream" + size, ">");
      server.require("XDEL", "stream" + size, "3-1");
      server.require("EXPIRE", "list" + size, "100000");
    }
  }

  private static Stream<List<String>> unblocked(List<String> request) {
    return request.getFirst().matches("(?i)B[LRZ].*|XREAD.*|WAIT.*")
        ? Stream.of(List.of("MULTI"), request, List.of("EXEC"))
        : Stream.of(request);
  }

  private static boolean matters(List<String> request) {
    CommandSpec spec = CommandTable.SPECS.find(new Request().set(Requests.encode(request)));
    // Before version 7, Redis let some huge numbers overflow.
    return spec != null
        && (spec.has(CommandFlag.WRITE) || spec.name().equals("select"))
        && request.stream().noneMatch(word -> word.matches("-?[0-9]{16,}"));
  }
}
