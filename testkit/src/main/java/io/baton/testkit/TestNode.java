package io.baton.testkit;

import io.baton.net.Access;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.protocol.peer.Credentials;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.NodeHandle;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import io.baton.server.ServerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A real node in this JVM, on loopback. It keeps its ports and files when it is restarted. */
public final class TestNode {
  private static final Duration REPLY_LIMIT = Duration.ofSeconds(30);
  private static final int MAX_PORTS_TRIED = 20;

  /** Both of a node's ports stay below those that outgoing connections take. */
  private static final int FIRST_PORT = 12_000;

  private static final int PORTS = 10_000;

  private final Path dir;
  private final List<String> directives;
  private int port;
  private Access access = Access.OPEN;
  private @Nullable BatonServer server;

  TestNode(Path dir, List<String> directives) {
    this.dir = dir;
    this.directives = directives;
  }

  public String host() {
    return "127.0.0.1";
  }

  public int port() {
    return port;
  }

  /** Where its data and its log, {@code baton.log}, are. */
  public Path directory() {
    return dir;
  }

  public boolean isRunning() {
    return server != null;
  }

  public boolean isPrimary() {
    return isRunning() && info().isPrimary();
  }

  /** Runs a command on a connection of its own. An error reply is thrown. */
  public Reply call(String... words) {
    try {
      return handle().require(words);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends it as a crash would: it saves nothing, and hands nothing over. */
  public void kill() {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  /** Ends it as SIGTERM would: a primary first hands over to a replica. */
  public void stop() {
    if (server != null && !server.stop()) {
      throw new IllegalStateException(this + " could not save, and keeps running");
    }
    kill();
  }

  /** Starts it after {@link #kill} or {@link #stop}, and returns once it has loaded its data. */
  public void restart() {
    if (isRunning()) {
      throw new IllegalStateException(this + " is running");
    }
    try {
      launch();
    } catch (ServerException e) {
      throw new IllegalStateException(this + " did not start: " + e.getMessage(), e);
    }
  }

  /** As HOST:PORT. */
  @Override
  public String toString() {
    return host() + ":" + port;
  }

  /** Taking a port is the only sure way to find that it is free. */
  void start() {
    for (int tries = 1; !isRunning(); tries++) {
      port = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
      try {
        launch();
      } catch (ServerException e) {
        if (tries == MAX_PORTS_TRIED || !(e.getCause() instanceof BindException)) {
          throw new IllegalStateException("a node did not start: " + e.getMessage(), e);
        }
      }
    }
  }

  InfoFields info() {
    return InfoFields.parse(call("INFO", "replication").asText());
  }

  /** Keeps the client layer's types out of the public API. */
  NodeHandle handle() {
    return new NodeHandle() {
      @Override
      public Endpoint endpoint() {
        return new Endpoint(host(), port);
      }

      @Override
      public Reply require(String... words) throws IOException {
        try (var client = RespClient.connect(endpoint(), REPLY_LIMIT, access)) {
          return client.require(words);
        }
      }
    };
  }

  private void launch() throws ServerException {
    List<String> all = new ArrayList<>(List.of("--save", "", "--logfile", "baton.log"));
    Collections.addAll(all, "--repl-diskless-sync-delay", "0", "--cluster-node-timeout", "2000");
    // So that stop() hands over in a standalone group too, which has no controller here.
    Collections.addAll(all, "--shutdown-on-sigterm", "failover");
    all.addAll(directives);
    Collections.addAll(all, "--bind", host(), "--port", "" + port, "--dir", dir.toString());
    Settings settings = Configuration.fromArguments(all);
    String password = settings.get(SecurityDirectives.REQUIREPASS);
    if (settings.get(SecurityDirectives.PRIMARYAUTH).isEmpty()) {
      settings.set(SecurityDirectives.PRIMARYAUTH, password);
    }
    access =
        new Access(
            new Credentials(
                settings.get(SecurityDirectives.PRIMARYUSER),
                settings.get(SecurityDirectives.PRIMARYAUTH)),
            null);
    BatonServer started = BatonServer.start(settings);
    started.awaitReady();
    server = started;
  }
}
