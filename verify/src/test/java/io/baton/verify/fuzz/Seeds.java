package io.baton.verify.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.cluster.wire.ClusterParsers;
import io.baton.node.move.MoveFrames;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.blocking.RespClient;
import io.baton.server.Servers;
import io.baton.store.FrozenSlot;
import io.baton.store.bytes.ByteSink;
import io.baton.store.rdb.PieceWriter;
import io.baton.store.rdb.RdbException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Sound inputs for the fuzzer to begin with. */
public final class Seeds {
  static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  private static final List<String> WRITES =
      List.of(
          "SET k 12345",
          "SET k " + "compressible".repeat(8),
          "RPUSH k a 1 70000 -5",
          "SADD k 1 2 300",
          "SADD k a b",
          "HSET k a 1 b c",
          "HSETEX k PXAT 99999999999999 FIELDS 1 a 1",
          "ZADD k 1 a 2.5 b",
          "XADD k 1-1 a b;XADD k 2-1 c d;XGROUP CREATE k g 0;XREADGROUP GROUP g c STREAMS k >");

  private Seeds() {}

  /** Writes a parser's seeds into a directory. */
  public static void main(String[] args) throws Exception {
    List<byte[]> seeds = of(Parser.valueOf(args[0].toUpperCase(Locale.ROOT)), "baton");
    if (args[0].matches("rdb|dump")) {
      // The peers write the packed encodings, of today and of old.
      seeds.addAll(of(Parser.valueOf(args[0].toUpperCase(Locale.ROOT)), "valkey-server"));
      seeds.addAll(of(Parser.valueOf(args[0].toUpperCase(Locale.ROOT)), "redis-server-6"));
    }
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(args[1], "seed-" + i), seeds.get(i));
    }
  }

  static List<byte[]> of(Parser parser, String program) throws Exception {
    Stream<byte[]> seeds =
        switch (parser) {
          case RESP ->
              Stream.concat(
                  WRITES.stream().map(write -> RespWriter.encode(write.split(" ", -1))),
                  texts(
                      "sort \"a\\x41\" store b\r\n",
                      "zunion 2 a b\n",
                      "%1\r\n+a\r\n~2\r\n,1.5\r\n=5\r\ntxt:a\r\n"));
          case BUS ->
              Stream.of(
                  ClusterParsers.packet(0, 0),
                  ClusterParsers.packet(1, 104),
                  ClusterParsers.packet(3, 40),
                  ClusterParsers.packet(4, 16),
                  ClusterParsers.packet(7, 2096));
          case DUMP -> payloads(program).map(Seeds::withoutFooter);
          case RDB -> payloads(program).map(Seeds::asFile);
          case AOF ->
              texts(
                  "#TS:1 *1 $5 MULTI *2 $6 SELECT $1 1 *1 $4 EXEC ".replace(" ", "\r\n"),
                  "REDIS0011\377\0\0\0\0\0\0\0\0*1\r\n$4\r\nPING\r\n",
                  "file a.1.base.rdb seq 1 type b\nfile \"a 1\" seq 1 type i\n");
          case FRAMES -> Stream.of(MoveFrames.sample());
          case MOVE ->
              Stream.concat(
                  payloads(program).map(Seeds::asPieces),
                  texts(
                      "END 1 2",
                      "OWNED " + "a".repeat(40) + " 1 true 0-5,9",
                      "PROGRESS 1 false x"));
          case CONFIGURATION ->
              texts(
                  """
                  save 1 2
                  maxmemory 1gb
                  client-output-buffer-limit pubsub 1mb 0 0
                  bind "::1"
                  """,
                  "user a on >pw ~k* %R~r &c +@read -get +select|0 (+set db=1,2)\n",
                  "a".repeat(40)
                      + " 1.2.3.4:1@2,h,shard-id="
                      + "b".repeat(40)
                      + " myself,master - 0 0 1 connected 0-5\n"
                      + "vars currentEpoch 1 lastVoteEpoch 0\n");
          case LUA ->
              texts(
                  "local t = {1, a = 'x', [2] = 0x1f} for k, v in pairs(t) do t[k] = #tostring(v)"
                      + " .. 1e3 end",
                  "local function f(...) return select('#', ...) end repeat until pcall(f, [[s]],"
                      + " nil) --c",
                  "return string.gsub('a(b)', '(%a)%b()', '%1'), ('%5.2f %q'):format(1, 'x'),"
                      + " ('a'):find('[^b]-$')",
                  "return cjson.encode(cjson.decode('{\"a\":[1,\"\\\\u00e9\"]}')),"
                      + " cmsgpack.unpack(cmsgpack.pack({1,'a'}))",
                  "return struct.unpack('>I2c0', struct.pack('>I2c0', 1, 'a')), bit.tohex(1, -4),"
                      + " table.sort({2,1})");
        };
    return new ArrayList<>(seeds.toList());
  }

  private static Stream<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(ISO_8859_1));
  }

  /** A DUMP of each kind of value, packed and not. */
  @SuppressWarnings("try")
  private static Stream<byte[]> payloads(String program) throws Exception {
    List<byte[]> payloads = new ArrayList<>();
    try (var servers =
        new Servers(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "seeds"))) {
      RespClient server = servers.connect(servers.any(program));
      for (String limit : List.of("128", "0")) {
        for (String kind :
            List.of("hash-max-ziplist", "zset-max-ziplist", "set-max-intset", "set-max-listpack")) {
          server.call("CONFIG", "SET", kind + "-entries", limit);
        }
        for (String writes : WRITES) {
          for (String write : writes.split(";", -1)) {
            server.call(write.split(" ", -1));
          }
          if (server.call("DUMP", "k") instanceof Reply.Bulk payload) {
            payloads.add(payload.bytes());
          }
          server.require("DEL", "k");
        }
      }
    }
    return payloads.stream();
  }

  private static byte[] withoutFooter(byte[] payload) {
    return Arrays.copyOf(payload, payload.length - FOOTER_BYTES);
  }

  /** With one key, and a checksum of zero, which is not checked. */
  private static byte[] asFile(byte[] payload) {
    String value = new String(withoutFooter(payload), ISO_8859_1);
    return ("VALKEY080\376\0"
            + value.charAt(0)
            + "\1k"
            + value.substring(1)
            + "\377"
            + "\0".repeat(8))
        .getBytes(ISO_8859_1);
  }

  private static byte[] asPieces(byte[] payload) {
    var pieces = new ByteSink();
    try (var data = new Scratch()) {
      data.restore(payload);
      try (FrozenSlot slot = data.database(0).freeze(0)) {
        var writer = new PieceWriter();
        for (boolean finished = false; !finished; ) {
          finished = writer.step(slot, pieces, 16);
        }
      }
    } catch (RdbException e) {
      throw new AssertionError(e);
    }
    return pieces.toArray();
  }
}
