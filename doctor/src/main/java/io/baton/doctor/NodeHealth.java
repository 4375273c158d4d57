package io.baton.doctor;

import io.baton.doctor.Finding.Kind;
import io.baton.protocol.peer.InfoFields;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks that a node does its job: a primary takes writes, and a replica follows. */
record NodeHealth(Examination exam, NodeFacts node, Consumer<Finding> findings) {
  void check() {
    if (node.info().isPrimary()) {
      writeError().ifPresent(this::refusesWrites);
    } else if (!node.info().isInSync() && hasPrimary()) {
      String cause = node.info().text("master_link_error");
      findings.accept(
          new Finding(
              Kind.REPLICA_NOT_IN_SYNC,
              "The replica %s is not in sync with its primary%s."
                  .formatted(node.address(), cause.isEmpty() ? "" : ": " + cause),
              "If it is not just copying the data, its log says what it waits for."));
    }
    node.info().describeSyncProblem(node.address()).ifPresent(this::syncProblem);
  }

  /** A replica cannot be blamed while there is nobody to follow. */
  private boolean hasPrimary() {
    return node.cluster() == null
        ? !exam.primaries().isEmpty()
        : exam.of(node.cluster().view().shardOf(node.cluster().view().myself()).primary())
            .isPresent();
  }

  /** Other servers, and Baton 0.1.0, do not say, but show the causes. */
  private Optional<String> writeError() {
    InfoFields info = node.info();
    long limit = info.number("maxmemory");
    if (!info.text("write_error").isEmpty()) {
      return Optional.of(info.text("write_error"));
    } else if (info.text("aof_last_write_status").equals("err")
        || (info.text("rdb_last_bgsave_status").equals("err")
            && node.has("stop-writes-on-bgsave-error", "yes")
            && !node.has("save", ""))) {
      return Optional.of("MISCONF It cannot write its files.");
    }
    return !node.isBaton()
            && limit > 0
            && info.text("maxmemory_policy").equals("noeviction")
            && info.number("used_memory") - info.number("mem_not_counted_for_evict") > limit
        ? Optional.of("OOM It has reached maxmemory.")
        : Optional.empty();
  }

  private void refusesWrites(String error) {
    String remedy =
        switch (error.split(" ", 2)[0]) {
          case "OOM" ->
              "Delete keys, give it more memory, or choose a maxmemory-policy that evicts"
                  + (node.cluster() == null
                      ? "."
                      : exam.remedy(
                          ". To spread the data: baton cluster add-shard NODE --by memory", "."));
          case "NOREPLICAS" -> "Start a replica, or lower min-replicas-to-write.";
          default ->
              "Free space in its directory, or mend what its log names. Then send it BGSAVE.";
        };
    findings.accept(
        new Finding(Kind.WRITES_REFUSED, node.address() + " refuses writes: " + error, remedy));
  }

  private void syncProblem(String problem) {
    String state = node.info().text("sync_state");
    String remedy =
        switch (state) {
          case "alone" ->
              "Start a replica, which joins the set by itself. To refuse writes meanwhile: CONFIG"
                  + " SET min-replicas-to-write 1";
          case "out_of_sync" ->
              "Start a node that has all writes. If none is left, send the best one "
                  + (node.cluster() == null ? "GROUP LEAD." : "CLUSTER FAILOVER FORCE.");
          case "refused" -> "Mend that, or: CONFIG SET replication-mode async";
          default ->
              "Check its links to its replicas, and to the "
                  + (node.cluster() == null ? "controller." : "other primaries.");
        };
    findings.accept(
        new Finding(
            Kind.NO_IN_SYNC_REPLICA,
            state.equals("alone") ? Finding.Severity.WARNING : Finding.Severity.OUTAGE,
            problem + ".",
            remedy));
  }
}
