package io.baton.cli;

import io.baton.net.Ports;
import io.baton.net.PrivateFiles;
import io.baton.runtime.Endpoint;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;

/**
 * The shape of a development cluster, as its directory remembers it.
 *
 * @param standalone whether it is one primary with replicas, behind a gateway on the next port
 * @param formed whether the nodes have been joined and given their slots
 */
record DevLayout(int shards, int replicas, int port, boolean standalone, boolean formed) {
  static final DevLayout DEFAULT = new DevLayout(3, 1, 7000, false, false);

  private static final String FILE = "cluster.properties";
  private static final String VERSION = "1";
  private static final int MAX_NODES = 100;
  private static final int MAX_PORT = 65535 - Ports.BUS_OFFSET;

  DevLayout {
    require(shards >= 1, "--shards must be at least 1");
    require(!standalone || shards == 1, "--standalone has one shard");
    require(replicas >= 0, "--replicas cannot be negative");
    long nodes = shards * (1L + replicas);
    require(nodes <= MAX_NODES, "that makes " + nodes + " nodes, and the most is " + MAX_NODES);
    require(
        port >= 1 && port <= MAX_PORT - nodes + 1,
        "--port must be between 1 and " + (MAX_PORT - nodes + 1) + ", to leave room for the bus");
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new IllegalArgumentException(refusal);
    }
  }

  static Optional<DevLayout> read(Path dir) throws IOException {
    Path file = dir.resolve(FILE);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try (var in = new FileInputStream(file.toFile())) {
      var saved = new Properties();
      saved.load(in);
      require(VERSION.equals(saved.getProperty("version")), "its version is not " + VERSION);
      return Optional.of(
          new DevLayout(
              Integer.parseInt(saved.getProperty("shards")),
              Integer.parseInt(saved.getProperty("replicas")),
              Integer.parseInt(saved.getProperty("port")),
              Boolean.parseBoolean(saved.getProperty("standalone")),
              !"false".equals(saved.getProperty("formed"))));
    } catch (IllegalArgumentException e) {
      throw new IOException("cannot use " + file + ": " + e.getMessage(), e);
    }
  }

  void write(Path dir) throws IOException {
    var saved = new Properties();
    saved.setProperty("version", VERSION);
    saved.setProperty("shards", Integer.toString(shards));
    saved.setProperty("replicas", Integer.toString(replicas));
    saved.setProperty("port", Integer.toString(port));
    saved.setProperty("standalone", Boolean.toString(standalone));
    saved.setProperty("formed", Boolean.toString(formed));
    var text = new ByteArrayOutputStream();
    saved.store(text, "The cluster that baton dev keeps in this directory.");
    PrivateFiles.replace(PrivateFiles.createDirectories(dir).resolve(FILE), text.toByteArray());
  }

  /**
   * Forming a cluster makes replicas of some nodes, which would replace the data that they have.
   */
  void requireUnused(Path dir) throws IOException {
    for (Ports ports : ports()) {
      Path node = dir.resolve(Integer.toString(ports.client()));
      if (Files.exists(node)) {
        throw new IOException(
            "%s is left from a cluster whose %s is missing; put that file back, choose another --dir, or delete it"
                .formatted(node, FILE));
      }
    }
  }

  DevLayout asFormed() {
    return new DevLayout(shards, replicas, port, standalone, true);
  }

  List<Ports> ports() {
    return IntStream.range(port, port + shards * (1 + replicas)).mapToObj(Ports::of).toList();
  }

  Endpoint gateway() {
    return new Endpoint(Ports.HOST, port + 1 + replicas);
  }

  /** The options that ask for this layout. */
  String options() {
    return (standalone ? "--standalone" : "--shards " + shards)
        + " --replicas "
        + replicas
        + " --port "
        + port;
  }
}
