package io.baton.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.net.Ports;
import io.baton.net.PrivateFiles;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.NodeHandle;
import io.baton.remote.admin.Waiting;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.NodeView;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A server running as a child process, with its data and its log in one directory. */
public final class NodeProcess implements NodeHandle, AutoCloseable {
  public static final String LOG_FILE = "server.log";

  private static final Duration REPLY_LIMIT = Duration.ofSeconds(30);
  private static final Duration LOAD_OR_SAVE_LIMIT = Duration.ofMinutes(5);
  private static final int LOG_TAIL_BYTES = 1024;

  /**
   * 130 and 143 are the exit codes for SIGINT and SIGTERM before a server has installed its
   * handlers, when it holds no data yet.
   */
  private static final List<Integer> CLEAN_EXITS = List.of(0, 130, 143);

  private final ProcessBuilder builder;
  private final Path dir;
  private final String host;
  private final Ports ports;
  private Process process;

  private NodeProcess(ProcessBuilder builder, Path dir, String host, Ports ports)
      throws IOException {
    this.host = host;
    this.builder = builder;
    this.dir = dir;
    this.ports = ports;
    this.process = builder.start();
  }

  /**
   * Starts a server on the loopback address, without waiting for it.
   *
   * @param directives further arguments, such as {@code "--save", ""}
   */
  public static NodeProcess launch(
      ServerProgram program, Path dir, Ports ports, List<String> directives) throws IOException {
    return launch(program, dir, Ports.HOST, ports, directives);
  }

  /** The same, on another of this machine's addresses. */
  public static NodeProcess launch(
      ServerProgram program, Path dir, String host, Ports ports, List<String> directives)
      throws IOException {
    PrivateFiles.createDirectories(dir);
    var command = new ArrayList<>(program.command());
    command.addAll(List.of("--bind", host, "--dir", dir.toAbsolutePath().toString()));
    command.addAll(List.of("--port", "" + ports.client(), "--cluster-port", "" + ports.bus()));
    command.addAll(directives);
    var builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(dir.resolve(LOG_FILE).toFile()));
    return new NodeProcess(builder, dir, host, ports);
  }

  /** Starts a server on free ports and waits until it answers. */
  public static NodeProcess start(ServerProgram program, Path dir, String... directives)
      throws IOException, InterruptedException {
    NodeProcess node = launch(program, dir, Ports.free(1).getFirst(), List.of(directives));
    try {
      node.awaitReady();
      return node;
    } catch (IOException | InterruptedException | RuntimeException e) {
      node.kill();
      throw e;
    }
  }

  /** Waits until the server has loaded its data. Throws, quoting its log, if it exits instead. */
  public void awaitReady() throws IOException, InterruptedException {
    Waiting.until(
        LOAD_OR_SAVE_LIMIT,
        () -> {
          if (!process.isAlive()) {
            throw new IOException(describeExit());
          }
          Reply reply;
          try (RespClient client = connect()) {
            reply = client.call("INFO", "persistence");
          } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
          }
          return InfoFields.parse(reply.asText()).number("loading") == 1
              ? Optional.of(this + " is still loading")
              : Optional.empty();
        });
  }

  /** Starts the server again after {@link #stop} or {@link #kill}, and waits until it answers. */
  public void restart() throws IOException, InterruptedException {
    if (process.isAlive()) {
      throw new IllegalStateException(this + " is still running");
    }
    process = builder.start();
    awaitReady();
  }

  @Override
  public Endpoint endpoint() {
    return new Endpoint(host, ports.client());
  }

  public Ports ports() {
    return ports;
  }

  public Path dir() {
    return dir;
  }

  public Process process() {
    return process;
  }

  public long pid() {
    return process.pid();
  }

  public RespClient connect() throws IOException {
    return RespClient.connect(endpoint(), REPLY_LIMIT);
  }

  /** Runs a command on a connection of its own. An error reply is thrown. */
  @Override
  public Reply require(String... words) throws IOException {
    try (RespClient client = connect()) {
      return client.require(words);
    }
  }

  /** The fields of one section of INFO. */
  public Map<String, String> info(String section) throws IOException {
    return fields("INFO", section).fields();
  }

  public Map<String, String> clusterInfo() throws IOException {
    return fields("CLUSTER", "INFO").fields();
  }

  public String id() throws IOException {
    return require("CLUSTER", "MYID").asText();
  }

  /** This node's own line of CLUSTER NODES. */
  public NodeView self() throws IOException {
    return topology().myself();
  }

  /** Sends SIGTERM and waits for the exit. Throws unless that was clean. */
  public void stop() throws IOException {
    // Process.destroy would also close the input, which asks for a stop without a failover.
    process.toHandle().destroy();
    awaitExit();
    if (!CLEAN_EXITS.contains(process.exitValue())) {
      throw new IOException(describeExit());
    }
  }

  /** Has every running node save and exit. Throws, once all have exited, if one could not. */
  public static void stopAll(List<NodeProcess> nodes) throws IOException {
    List<NodeProcess> running = nodes.stream().filter(node -> node.process().isAlive()).toList();
    for (NodeProcess node : running) {
      node.requestStop();
    }
    running.forEach(NodeProcess::awaitExit);
    for (NodeProcess node : running) {
      node.stop();
    }
  }

  /** Closes a Baton server's input, which stops it without a failover. Any other gets SIGTERM. */
  private void requestStop() throws IOException {
    if (builder.command().contains("-D" + ServerProgram.SUPERVISED_PROPERTY + "=true")) {
      process.getOutputStream().close();
    } else {
      process.destroy();
    }
  }

  /** Not interruptible: a second Ctrl-C should not cut a save short. */
  void awaitExit() {
    process
        .onExit()
        .completeOnTimeout(process, LOAD_OR_SAVE_LIMIT.toSeconds(), TimeUnit.SECONDS)
        .join();
    kill();
  }

  /** Sends SIGKILL and waits for the exit. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** The exit code of a process that has ended, and the last thing that it logged. */
  public String describeExit() {
    return "%s exited with code %d; %s ends: %s"
        .formatted(this, process.exitValue(), dir.resolve(LOG_FILE), lastLogLine());
  }

  private String lastLogLine() {
    try (var log = new RandomAccessFile(dir.resolve(LOG_FILE).toFile(), "r")) {
      var tail = new byte[(int) Math.min(log.length(), LOG_TAIL_BYTES)];
      log.seek(log.length() - tail.length);
      log.readFully(tail);
      String text = new String(tail, UTF_8).strip();
      return text.substring(text.lastIndexOf('\n') + 1);
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }

  /** Kills the server, if it still runs. */
  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return "node " + endpoint();
  }
}
