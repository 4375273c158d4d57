package io.baton.proxy.backend;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import java.util.concurrent.CompletableFuture;

/** Commands that are sent once, and whose failures become error replies for clients. */
public final class Queries {
  private Queries() {}

  public static CompletableFuture<Reply> ask(Connection connection, byte[] request) {
    var reply = new CompletableFuture<Reply>();
    connection.call(request, reply::complete, failure -> reply.complete(errorFor(failure)));
    return reply;
  }

  public static Reply.Failure errorFor(ConnectionFailure failure) {
    return switch (failure) {
      case ConnectionFailure.Rejected rejected -> rejected.error();
      case ConnectionFailure.Lost lost ->
          ErrorCode.CLUSTERDOWN.reply(
              "The proxy cannot reach " + lost.node() + ": " + lost.reason());
    };
  }
}
