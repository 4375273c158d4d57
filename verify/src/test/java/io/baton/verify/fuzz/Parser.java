package io.baton.verify.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.wire.ClusterParsers;
import io.baton.lua.compiler.Compiler;
import io.baton.lua.library.Libraries;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Machine;
import io.baton.node.access.RuleException;
import io.baton.node.access.Users;
import io.baton.node.aof.LogParser;
import io.baton.node.aof.Manifest;
import io.baton.node.move.MoveFrames;
import io.baton.node.sim.Simulation;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.FrameScanner;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.Crc64;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Every parser of Baton's own. Each may refuse its input, and must do nothing worse. */
public enum Parser {
  RESP {
    @Override
    void parse(byte[] input) throws ProtocolException {
      var frames = new FrameScanner();
      for (int at = 0; at >= 0 && at < input.length; ) {
        at = frames.scan(input, at, input.length);
      }
      var replies = new ReplyParser();
      replies.feed(input, 0, input.length);
      try {
        for (Reply reply = replies.next(); reply != null; reply = replies.next()) {
          var _ = reply.toString();
        }
      } catch (ProtocolException refused) {
        // It may still be a request.
      }
      var requests = RequestParser.forClient(1 << 20);
      var request = new Request();
      for (int at = 0; (at = requests.parse(input, at, input.length, request)) >= 0; ) {
        CommandSpec spec = request.count() == 0 ? null : CommandTable.SPECS.find(request);
        if (spec != null && spec.accepts(request.count())) {
          var keys = new KeyPositions();
          spec.findKeys(request, keys);
          IntStream.range(0, keys.count()).forEach(i -> request.bytes(keys.get(i)));
        }
      }
    }
  },
  BUS {
    @Override
    void parse(byte[] input) {
      ClusterParsers.readPackets(input);
    }
  },
  RDB {
    @Override
    void parse(byte[] input) throws RdbException {
      try (var data = new Scratch()) {
        var reader = new RdbReader(data);
        for (int at = 0; at < input.length && !reader.finished(); ) {
          at += reader.feed(input, at, Math.min(input.length - at, 100));
        }
        // A file that ends early is discarded, with the value that it left unfinished.
        if (reader.finished()) {
          data.requireItSurvivesADump();
        }
      }
    }
  },
  /** The input lacks the footer, whose checksum the fuzzer could not guess. */
  DUMP {
    @Override
    void parse(byte[] input) throws RdbException {
      ByteBuffer payload =
          ByteBuffer.allocate(input.length + Seeds.FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
      payload.put(input).putShort((short) 80);
      var checksum = new Crc64();
      checksum.update(payload.array(), 0, payload.position());
      payload.putLong(checksum.value());
      try (var data = new Scratch()) {
        data.restore(payload.array());
        data.requireItSurvivesADump();
      }
    }
  },
  AOF {
    @Override
    void parse(byte[] input) throws IOException, ProtocolException, RdbException {
      try (var data = new Scratch()) {
        var parser = new LogParser(data);
        parser.feed(input, input.length);
        parser.end();
        parser.positionFrom(null);
      } catch (ProtocolException refused) {
        Manifest.read(new ByteArrayInputStream(input)).inOrder();
      }
    }
  },
  /** A move link's reply and frames. */
  FRAMES {
    @Override
    void parse(byte[] input) {
      MoveFrames.read(input);
    }
  },
  /** The contents of a move link's frames. */
  MOVE {
    @Override
    void parse(byte[] input) throws RdbException {
      try {
        MoveMessage.parse(new String(input, UTF_8));
      } catch (IllegalArgumentException refused) {
        try (var data = new Scratch()) {
          new PieceReader(data).apply(Slice.of(input), data.database(0));
        }
      }
    }
  },
  /** Configuration, cluster and ACL files. */
  CONFIGURATION {
    @Override
    void parse(byte[] input) throws IOException, ServerException {
      String text = new String(input, ISO_8859_1);
      ClusterParsers.readFile(text);
      try {
        USERS.get().load(text);
      } catch (RuleException refused) {
        // It may still be a configuration file.
      }
      // The fuzzer is not to wander through this machine's files.
      if (!Pattern.compile("(?i)include|-file|\\\\x").matcher(text).find()) {
        Path file = Files.write(Files.createTempFile("baton-fuzz-", ".conf"), input);
        try {
          Configuration.fromArguments(List.of(file.toString())).configGet(_ -> true);
        } finally {
          Files.delete(file);
        }
      }
    }
  },
  LUA {
    @Override
    void parse(byte[] input) {
      var machine = new Machine(4 << 20);
      Libraries.install(machine, () -> 0);
      try {
        machine.start(Compiler.compile(machine.heap(), new String(input, ISO_8859_1), "=fuzz"));
        machine.run(20_000);
      } catch (LuaError refused) {
        // The script's caller gets it as a reply.
      }
    }
  };

  private static final ThreadLocal<Users> USERS =
      ThreadLocal.withInitial(
          () -> new Simulation(0, Set.of()).node("fuzzed").start().latestNode().users());

  abstract void parse(byte[] input)
      throws IOException, ProtocolException, RdbException, ServerException;

  void feed(byte[] input) throws IOException {
    try {
      parse(input);
    } catch (ProtocolException | RdbException | ServerException refused) {
      // Each of these reaches the user as an error that names the cause.
    }
  }

  String lowerCase() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Jazzer's entry point. The property {@code baton.fuzz} names the parser. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    valueOf(System.getProperty("baton.fuzz").toUpperCase(Locale.ROOT)).feed(input);
  }
}
