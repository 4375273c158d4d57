package io.baton.server.warmup;

import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.node.Node;
import io.baton.node.config.Directives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.NodeHandle;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.List;

/** A node on the stage, with a connection for the rehearsal's orders and one that keeps it busy. */
final class Actor implements NodeHandle, AutoCloseable {
  /** A rehearsal may have to wait long for a core, and must not take that for a failure. */
  private static final long TIMEOUT_MILLIS = 600_000;

  private static final int PIPELINE = 64;
  private static final int KEYS_PER_TAGGED_ONE = 8;
  private static final int REQUESTS_IN_A_SCENE = 250;

  /** Few enough for their slot to be read in one step, and too many for one batch. */
  private static final int KEYS_IN_A_MIDDLING_SLOT = 200;

  /** A count, and not a time, so that a rehearsal which waits for a core does no more work. */
  private static final int REQUESTS_IN_A_CHANGE = 48;

  private final Stage stage;
  private final Node node;
  private final Audience audience;
  private final RespClient client;
  private int owedReplies;

  Actor(Stage stage, boolean clustered) throws IOException, InterruptedException {
    this.stage = stage;
    ServerPort port = stage.bind();
    ServerPort bus = clustered ? stage.bind() : null;
    Settings settings = new Settings();
    settings.set(Directives.PORT, port.number());
    settings.set(Directives.CLUSTER_ENABLED, clustered);
    if (bus != null) {
      settings.set(Directives.CLUSTER_PORT, bus.number());
    }
    settings.set(SecurityDirectives.REQUIREPASS, stage.credentials().password());
    settings.set(SecurityDirectives.PRIMARYAUTH, stage.credentials().password());
    settings.set(Directives.SAVE, List.of());
    settings.set(Directives.REPL_DISKLESS_SYNC_DELAY, 0);
    settings.set(Directives.REPL_BACKLOG_SIZE, 64L * 1024);
    settings.set(Directives.REPL_TIMEOUT, (int) (TIMEOUT_MILLIS / 1000));
    settings.set(Directives.CLUSTER_NODE_TIMEOUT, TIMEOUT_MILLIS);
    settings.set(Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT, TIMEOUT_MILLIS);
    settings.set(Directives.SLOT_MIGRATION_MAX_HOLD, 10_000L);
    node =
        stage.ask(
            () -> {
              Node started = stage.start(settings);
              port.accept(started::acceptClient);
              if (bus != null) {
                bus.accept(started::acceptBus);
              }
              return started;
            });
    stage.await("a node serves", () -> !node.isLoading());
    var endpoint = new Endpoint(Ports.HOST, port.number());
    client = RespClient.connect(endpoint, Stage.LIMIT, stage::credentials);
    audience = stage.ask(() -> new Audience(stage, endpoint));
  }

  /** Has clients send commands during the next few milliseconds. */
  void drawAudience() {
    stage.loop().execute(() -> audience.attend(REQUESTS_IN_A_CHANGE));
  }

  /** Only for the stage's loop. */
  Node node() {
    return node;
  }

  @Override
  public Endpoint endpoint() {
    return client.endpoint();
  }

  @Override
  public Reply require(String... words) throws IOException {
    return client.require(words);
  }

  /**
   * Sets keys all over the slots, more of them in two, and makes a collection of each type, since
   * each has code of its own that a target may never have run.
   */
  void load(int keys, int elements) throws IOException, InterruptedException {
    for (int i = 0; i < keys; i++) {
      pipeline("SET", i % KEYS_PER_TAGGED_ONE == 0 ? "{b}" + i : Audience.key(i), Audience.VALUE);
    }
    for (int i = 0; i < KEYS_IN_A_MIDDLING_SLOT; i++) {
      pipeline("SET", "{c}" + i, "v");
    }
    for (int i = 0; i < elements; i++) {
      String element = "element:" + i;
      pipeline("HSET", "{b}hash", element, element);
      pipeline("RPUSH", "{b}list", element + Audience.VALUE);
      pipeline("SADD", "{b}set", element);
      pipeline("ZADD", "{b}zset", Integer.toString(i), element);
      pipeline("XADD", "{b}stream", "*", "field", element);
    }
    receiveAll();
  }

  /** Has a client send so many requests, each after the reply to the last. */
  void serve(int requests) throws IOException, InterruptedException {
    for (int sent = 0; sent < requests; sent += REQUESTS_IN_A_SCENE) {
      stage.beginScene();
      stage.loop().execute(() -> audience.attend(REQUESTS_IN_A_SCENE));
      stage.await("a client has its replies", audience::isDone);
    }
  }

  private void pipeline(String... command) throws IOException, InterruptedException {
    client.send(command);
    if (++owedReplies == PIPELINE) {
      receiveAll();
      stage.beginScene();
    }
  }

  private void receiveAll() throws IOException {
    for (; owedReplies > 0; owedReplies--) {
      client.receive();
    }
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
