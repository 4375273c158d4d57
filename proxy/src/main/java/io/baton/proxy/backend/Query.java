package io.baton.proxy.backend;

import io.baton.protocol.resp.Reply;
import java.util.function.Consumer;

/** A request that is sent once. Every failure arrives as an error reply. */
public final class Query implements Upstream.Waiter {
  private final byte[] request;
  private final Consumer<Reply> onReply;

  public Query(byte[] request, Consumer<Reply> onReply) {
    this.request = request;
    this.onReply = onReply;
  }

  @Override
  public byte[] request() {
    return request;
  }

  @Override
  public boolean replied(byte[] bytes, int offset, int length) {
    onReply.accept(Frames.parse(bytes, offset, length));
    return true;
  }

  @Override
  public void refused(String error) {
    onReply.accept(new Reply.Failure(error));
  }

  @Override
  public void broke(boolean sent, String cause) {
    refused("CLUSTERDOWN The proxy cannot reach " + cause);
  }
}
