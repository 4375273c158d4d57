package io.baton.server.warmup;

import io.baton.node.Node;
import io.baton.node.StartupException;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.remote.admin.NodeHandle;
import io.baton.remote.blocking.ErrorReplyException;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A node on the stage, with a client that sends it commands and ignores the replies. */
final class Actor implements NodeHandle, Link.Listener, AutoCloseable {
  private static final long REPLY_MILLIS = 5000;

  private final Stage stage;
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
    this.stage = stage;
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

  @Override
  public Endpoint endpoint() {
    return new Endpoint(Stage.HOST, port);
  }

  /** Runs the stage until the reply has come, on a connection of its own. */
  @Override
  public Reply require(String... words) throws IOException {
    List<Reply> replies = new ArrayList<>();
    var _ =
        new Question(
            stage, stage, endpoint(), REPLY_MILLIS, RespWriter.encode(words), replies::add);
    stage.runUntil(() -> !replies.isEmpty());
    if (replies.getFirst() instanceof Reply.Failure error) {
      throw new ErrorReplyException(endpoint(), words[0], error);
    }
    return replies.getFirst();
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
