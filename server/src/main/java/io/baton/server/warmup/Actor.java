package io.baton.server.warmup;

import io.baton.node.Node;
import io.baton.node.StartupException;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.List;

/** A node on the stage, with a client that sends it commands and ignores the replies. */
final class Actor implements Link.Listener, AutoCloseable {
  private final Node node;
  private final int port;
  private final Link client;

  Actor(Stage stage, int port, boolean clustered) {
    Settings settings = new Settings();
    settings.set(Directives.PORT, port);
    settings.set(Directives.CLUSTER_ENABLED, clustered);
    settings.set(Directives.SAVE, List.of());
    settings.set(Directives.REPL_DISKLESS_SYNC_DELAY, 0);
    settings.set(Directives.REPL_BACKLOG_SIZE, 64L * 1024);
    this.port = port;
    try {
      node = new Node(settings, stage.environment());
    } catch (StartupException e) {
      throw new IllegalStateException("a rehearsal has no files", e);
    }
    node.start();
    stage.listen(port, node::acceptClient);
    stage.listen(settings.busPort(), node::acceptBus);
    stage.runUntil(() -> !node.isLoading());
    client = stage.dial(new Endpoint(Stage.HOST, port), this);
  }

  Node node() {
    return node;
  }

  String id() {
    return node.cluster().topology().myself().id().hex();
  }

  String port() {
    return Integer.toString(port);
  }

  void send(String... words) {
    send(RespWriter.encode(words));
  }

  void send(byte[] requests) {
    client.send(requests);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {}

  @Override
  public void closed(String reason) {}

  @Override
  public void close() {
    node.close();
  }
}
