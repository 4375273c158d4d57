package io.baton.node.forward;

import io.baton.node.access.Login;
import io.baton.node.client.Connection;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Handshake;
import io.baton.remote.ReplyMemory;
import io.baton.runtime.Endpoint;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One client's link to the primary, on which it is logged in as it is here. */
final class SuccessorLink implements ReplyMemory, io.baton.remote.Connection.Listener {
  /** With these, a node that no longer leads says so and does not forward in its turn. */
  private static final byte[] CAPABILITIES =
      Capability.request(
          Capability.REDIRECT, Capability.RELAY, Capability.SCRIPT_ERRORS, Capability.RESUME);

  private final Forwarding node;
  private final Connection client;
  private final io.baton.remote.Connection connection;
  private final Login.@Nullable Proof proof;
  private final Runnable onFailure;
  private int database;
  private boolean resp3;
  private long arrivingBytes;

  SuccessorLink(Forwarding node, Connection client, Endpoint primary, Runnable onFailure) {
    this.node = node;
    this.client = client;
    this.onFailure = onFailure;
    this.proof = client.login().proof();
    Handshake handshake = proof == null ? Handshake.NONE : Handshake.NONE.then(proof.request());
    for (byte[] change = nextChange(); change != null; change = nextChange()) {
      handshake = handshake.then(change);
    }
    if (!client.name().isEmpty()) {
      handshake = handshake.thenTry(RespWriter.encode("CLIENT", "SETNAME", client.name()));
    }
    if (client.labels().leavesKeysUntouched) {
      handshake = handshake.thenTry(RespWriter.encode("CLIENT", "NO-TOUCH", "ON"));
    }
    this.connection =
        new io.baton.remote.Connection(
            node.environment.dialer(),
            node.environment.scheduler(),
            primary,
            handshake.thenTry(CAPABILITIES),
            this,
            this);
  }

  io.baton.remote.Connection connection() {
    return connection;
  }

  Endpoint primary() {
    return connection.node();
  }

  /** Whether the client's next command may use it, once {@link #nextChange} is made. */
  boolean leadsTo(@Nullable Endpoint primary) {
    return connection.isUsable()
        && primary().equals(primary)
        && Objects.equals(proof, client.login().proof());
  }

  /** A command that brings the link closer to the client's session. It counts as made. */
  byte @Nullable [] nextChange() {
    if (resp3 != client.session().replies().isResp3()) {
      resp3 = !resp3;
      return RespWriter.encode("HELLO", resp3 ? "3" : "2");
    }
    if (database != client.session().database().index()) {
      database = client.session().database().index();
      return RespWriter.encode("SELECT", Integer.toString(database));
    }
    return null;
  }

  /** Says that a transaction may have selected another database on the link. */
  void forgetDatabase() {
    database = -1;
  }

  long bytes() {
    return arrivingBytes;
  }

  @Override
  public boolean grow(long heldBytes, long moreBytes) {
    boolean fits = node.dataset.memory().fitsOnHeap(moreBytes);
    arrivingBytes += fits ? moreBytes : 0;
    return fits;
  }

  @Override
  public void release(long heldBytes) {
    arrivingBytes -= heldBytes;
  }

  @Override
  public void failed(ConnectionFailure failure) {
    onFailure.run();
  }
}
