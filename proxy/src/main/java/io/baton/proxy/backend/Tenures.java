package io.baton.proxy.backend;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the writes that a primary has acknowledged still exist. They do while its process
 * keeps its replication ID, and after it has gone on as a replica without a full sync, which its
 * new primary allows only if that has all of them.
 */
public final class Tenures {
  /** After this long without an answer, a node that was suspected counts as gone. */
  private static final long MAX_DOUBT_MILLIS = 60_000;

  private final Backend backend;
  private final Map<Endpoint, Tenure> current = new LinkedHashMap<>();
  private final List<Tenure> suspected = new ArrayList<>();

  Tenures(Backend backend) {
    this.backend = backend;
  }

  /** The tenure that a write which is sent to this node now belongs to. */
  public Tenure of(Endpoint node) {
    Tenure tenure = current.get(node);
    if (tenure == null) {
      tenure = new Tenure(node);
      current.put(node, tenure);
    }
    return tenure;
  }

  /** Says that a node may have restarted or been replaced. Later writes get another tenure. */
  void suspect(Endpoint node) {
    Tenure tenure = current.remove(node);
    if (tenure != null) {
      tenure.suspectedMillis = backend.roughMillis();
      suspected.add(tenure);
      backend.scheduler().endOfTurn(tenure::checkUnlessChecking);
    }
  }

  void rerouted() {
    List.copyOf(current.keySet()).stream()
        .filter(node -> !backend.routes().isPrimary(node))
        .forEach(this::suspect);
  }

  void tick() {
    current.values().removeIf(tenure -> tenure.lost);
    suspected.forEach(
        tenure -> tenure.lost |= backend.roughMillis() - tenure.suspectedMillis > MAX_DOUBT_MILLIS);
    suspected.removeIf(tenure -> tenure.lost || tenure.successor != null);
    List.copyOf(suspected).forEach(Tenure::checkUnlessChecking);
  }

  /** One process's time as a primary, under one replication ID. */
  public final class Tenure {
    private final Endpoint node;
    private final CompletableFuture<InfoFields> identity;
    private @Nullable Tenure successor;
    private boolean lost;
    private boolean silent;
    private boolean checking;
    private long suspectedMillis;

    private Tenure(Endpoint node) {
      this.node = node;
      this.identity = backend.control().replicationOf(node);
      // A node that follows another by now no longer shows what it was when the write came.
      var _ =
          identity.thenAccept(info -> lost = info.text("run_id").isEmpty() || info.isFollowing());
    }

    public Endpoint node() {
      return node;
    }

    /** The tenure that has this one's writes now. */
    public Tenure latest() {
      Tenure last = this;
      while (last.successor != null) {
        last = last.successor;
      }
      return last;
    }

    /** Whether nobody can vouch for its writes any more. */
    public boolean isLost() {
      return lost;
    }

    /** Whether its node did not answer the last time. */
    public boolean isSilent() {
      return silent;
    }

    /** Asks its node, and gives the answer if the node still leads with all of its writes. */
    public CompletableFuture<Optional<InfoFields>> check() {
      return identity.thenCompose(
          began -> backend.control().replicationOf(node).thenCompose(now -> review(began, now)));
    }

    private void suspectIfCurrent() {
      if (equals(current.get(node))) {
        suspect(node);
      }
    }

    private void checkUnlessChecking() {
      if (!checking) {
        checking = true;
        var _ = check().thenRun(() -> checking = false);
      }
    }

    private CompletableFuture<Optional<InfoFields>> review(InfoFields began, InfoFields now) {
      silent = now.text("run_id").isEmpty();
      if (lost || successor != null || silent) {
        return completedFuture(Optional.empty());
      }
      lost = !continues(began, now);
      if (lost || !now.isPrimary()) {
        suspectIfCurrent();
      }
      boolean leads = !lost && now.isPrimary();
      if (leads && equals(current.get(node))) {
        return completedFuture(Optional.of(now));
      }
      if (!leads && (lost || !now.isFollowing())) {
        return completedFuture(Optional.empty());
      }
      Tenure next = of(leads ? node : primaryOf(now));
      return next.identity.thenApply(
          nextBegan -> {
            if (successor == null && !next.latest().equals(this)) {
              lost |= !nextBegan.text("master_replid").equals(now.text("master_replid"));
              successor = lost ? null : next;
            }
            return Optional.empty();
          });
    }

    /** By the address in the routes, if they know it yet. */
    private Endpoint primaryOf(InfoFields replica) {
      return backend.routes().shards().stream()
          .filter(shard -> shard.replicas().contains(node))
          .map(SlotMap.Route::primary)
          .findFirst()
          .orElseGet(
              () -> new Endpoint(replica.text("master_host"), (int) replica.number("master_port")));
    }
  }

  private static boolean continues(InfoFields began, InfoFields now) {
    String id = began.text("master_replid");
    // Valkey takes another ID when it gets its first replica.
    boolean hadNone = began.text("repl_backlog_active").equals("0") && now.isPrimary();
    return began.text("run_id").equals(now.text("run_id"))
        && (hadNone
            || id.equals(now.text("master_replid"))
            || id.equals(now.text("master_replid2")));
  }
}
