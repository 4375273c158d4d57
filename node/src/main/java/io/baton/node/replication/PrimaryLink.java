package io.baton.node.replication;

import static io.baton.node.config.Directives.REPL_TIMEOUT;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Replayer;
import io.baton.node.call.RequestBuffer;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.remote.Redirect;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.RdbException;
import org.jspecify.annotations.Nullable;

/** A replica's link to its primary. It dials again, with back-off, whenever the link is lost. */
public final class PrimaryLink implements Link.Listener {
  /** The primary of a node that does not yet know whether it has one. It is never dialled. */
  public static final Endpoint NOBODY = new Endpoint("?", 0);

  private static final long NOT_STUCK = -1;
  private static final long MIN_REDIAL_MILLIS = 50;
  private static final long MAX_REDIAL_MILLIS = 1000;
  private static final int RETAINED_INPUT_BYTES = 512 * 1024;

  private final Settings settings;
  private final Environment environment;
  private final Replication replication;
  private final Endpoint endpoint;
  private final Clock clock;
  private RequestBuffer input;
  private @Nullable Link link;
  private @Nullable SyncStage stage;
  private @Nullable Runnable unlist;
  private @Nullable Promotion promotion;
  private boolean synced;
  private boolean primaryGone;
  private long heardMillis;
  private long lostMillis;
  private long wentDownMillis;
  private long redialDelayMillis;
  private String lastFailure = "";

  /** The offset of a command that could not be applied. Each new link begins with it again. */
  private long stuckOffset = NOT_STUCK;

  /** A request, made with PSYNC, that the other end should first become the primary. */
  public interface Promotion {
    long epoch();

    void confirmed();

    void refused(String cause);
  }

  PrimaryLink(
      Settings settings,
      Environment environment,
      Replication replication,
      Endpoint endpoint,
      @Nullable Promotion promotion) {
    this.settings = settings;
    this.environment = environment;
    this.promotion = promotion;
    this.replication = replication;
    this.endpoint = endpoint;
    this.clock = environment.clock();
    this.input = newInput();
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public boolean isUp() {
    return stage instanceof StreamApplier && stuckOffset == NOT_STUCK;
  }

  /** Whether there is no primary to dial, or its process has ended or cannot lead. */
  public boolean isPrimaryGone() {
    return primaryGone || endpoint.equals(NOBODY);
  }

  /** Why the link was last lost or refused. Empty while it is up. */
  public String failure() {
    return lastFailure;
  }

  public boolean isReceivingSnapshot() {
    return stage instanceof SnapshotTransfer;
  }

  /** Whether this node has ever been in step with this primary. */
  public boolean hasSynced() {
    return synced;
  }

  /** The link's state in ROLE's words. */
  public String state() {
    return switch (stage) {
      case null -> "connect";
      case Handshake _ -> "handshake";
      case SnapshotTransfer _ -> "sync";
      case StreamApplier _ -> isUp() ? "connected" : "connecting";
    };
  }

  public long silenceMillis() {
    return clock.millis() - heardMillis;
  }

  /** How long ago it was last up, if it {@link #hasSynced}. */
  public long downMillis() {
    return clock.millis() - wentDownMillis;
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    replication.countReceived(length);
    heardMillis = clock.millis();
    primaryGone = false;
    try {
      input.append(bytes, offset, offset + length);
      requireNothingDropped();
      while (stage != null) {
        requireMemory();
        SyncStage next = stage.read(input);
        if (next.equals(stage)) {
          break;
        }
        enter(next);
      }
      requireNothingDropped();
    } catch (ProtocolException | RdbException | StoreFullException e) {
      stuckOffset = stage instanceof StreamApplier ? replication.offset() : stuckOffset;
      closed(String.valueOf(e.getMessage()));
    }
    if (stage instanceof StreamApplier && !isUp() && replication.offset() != stuckOffset) {
      cameUp();
    }
    if (isUp()) {
      replication.fed();
    }
  }

  @Override
  public void closed(String reason) {
    String refusal = stage instanceof Handshake handshake ? handshake.refusal() : "";
    if (promotion != null && !refusal.isEmpty()) {
      promotion.refused(refusal.substring(1));
      return;
    }
    if (!refusal.isEmpty()
        && Redirect.of(new Reply.Failure(refusal.substring(1)), endpoint).orElse(null)
            instanceof Redirect.ToPrimary(Endpoint successor)
        && !successor.equals(endpoint)
        && replication.host().redirected(successor)) {
      return;
    }
    if (!reason.equals(lastFailure)) {
      environment.log().warn("No link to primary {}: {}", endpoint, reason);
      environment.host().reached(NodePoint.PRIMARY_LINK_FAILED);
    }
    lastFailure = reason;
    primaryGone =
        reason.equals(Link.REFUSED)
            || (!refusal.isEmpty()
                && new Reply.Failure(refusal.substring(1)).code() == ErrorCode.LOADING);
    replication.host().sync().reviewSoon();
    close();
    lostMillis = clock.millis();
    redialDelayMillis = Math.clamp(2 * redialDelayMillis, MIN_REDIAL_MILLIS, MAX_REDIAL_MILLIS);
  }

  /** Goes on after a load from disk has ended. */
  void resume() {
    if (stage instanceof SnapshotTransfer) {
      received(new byte[0], 0, 0);
    }
  }

  void connect() {
    heardMillis = clock.millis();
    if (!endpoint.equals(NOBODY)
        && !replication.isLoadingFromDisk()
        && replication.host().sync().mayFollow()) {
      link = replication.peerDialer().dial(endpoint, this);
      stage = new Handshake(settings, clock, replication, link, promotion);
    }
  }

  void tick() {
    wentDownMillis = isUp() ? clock.millis() : wentDownMillis;
    if (stage == null) {
      if (clock.millis() - lostMillis >= redialDelayMillis) {
        connect();
      }
    } else if (stage instanceof SnapshotTransfer transfer && transfer.isReceived()) {
      transfer.keepAlive();
    } else if (silenceMillis() > settings.get(REPL_TIMEOUT) * 1000L) {
      closed("it was silent for longer than repl-timeout");
    } else if (stage instanceof StreamApplier following) {
      following.tick();
    }
  }

  void sayLeaving() {
    if (stage instanceof StreamApplier following) {
      following.sayLeaving();
    }
  }

  void acknowledge() {
    if (stage instanceof StreamApplier following) {
      following.acknowledge();
    }
  }

  void close() {
    Runnable listed = unlist;
    unlist = null;
    if (listed != null) {
      listed.run();
    }
    if (stage instanceof SnapshotTransfer transfer) {
      transfer.discard();
    } else if (stage instanceof StreamApplier following) {
      following.close();
    }
    if (link != null) {
      link.close();
    }
    link = null;
    stage = null;
    input.clear();
    input = newInput();
  }

  private RequestBuffer newInput() {
    return RequestBuffer.forReplay(replication.loader().dataset(), RETAINED_INPUT_BYTES);
  }

  private void requireNothingDropped() throws ProtocolException {
    if (input.takeDropped()) {
      throw Replayer.tooLarge();
    }
  }

  /** A replica can neither refuse a write nor evict, so it stops following until there is room. */
  private void requireMemory() throws ProtocolException {
    if (stage instanceof StreamApplier
        && !replication.loader().dataset().memory().fitsOnReplica(0)) {
      throw new ProtocolException("its writes do not fit in this node's memory");
    }
  }

  private void enter(SyncStage next) {
    stuckOffset = stage instanceof SnapshotTransfer ? NOT_STUCK : stuckOffset;
    stage = next;
    if (promotion != null) {
      promotion.confirmed();
      promotion = null;
    }
    if (isUp()) {
      cameUp();
    }
  }

  private void cameUp() {
    stuckOffset = NOT_STUCK;
    lastFailure = "";
    synced = true;
    wentDownMillis = clock.millis();
    unlist = replication.host().list(requireNonNull(link), new Listing());
    redialDelayMillis = 0;
    environment.log().info("In step with primary {} at offset {}", endpoint, replication.offset());
    environment.host().reached(NodePoint.PRIMARY_LINK_UP);
  }

  /** The link's place among the clients, through which CLIENT KILL can close it. */
  public final class Listing implements ReplicationLink {
    private Listing() {}

    public long silenceMillis() {
      return PrimaryLink.this.silenceMillis();
    }

    @Override
    public void drained() {}

    @Override
    public void closed() {
      if (unlist != null) {
        close();
      }
    }
  }
}
