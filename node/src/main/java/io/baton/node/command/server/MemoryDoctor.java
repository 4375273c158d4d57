package io.baton.node.command.server;

import static io.baton.node.config.Directives.MAXMEMORY;

import io.baton.node.data.MemoryBudget;
import io.baton.node.data.MemoryBudget.Kind;
import io.baton.store.Store;

/** Says where a node's memory has gone, if not to its data. */
final class MemoryDoctor {
  /** Less than this, or than a tenth of the data, is not worth a finding. */
  private static final long NOTABLE_BYTES = 8 << 20;

  private final StringBuilder findings = new StringBuilder();
  private final long notableBytes;

  private MemoryDoctor(long dataBytes) {
    notableBytes = Math.max(NOTABLE_BYTES, dataBytes / 10);
  }

  static String diagnosis(MemoryInfo info) {
    var doctor = new MemoryDoctor(info.dataset().store().usedBytes());
    doctor.examineLimits(info);
    doctor.examineUses(info);
    return doctor.findings.isEmpty()
        ? "Nothing is wrong with this node's memory.\n"
        : doctor.findings.toString();
  }

  private void examineLimits(MemoryInfo info) {
    if (info.dataset().memory().isShort()) {
      add(
          "The process has nearly reached memory-guard-percent of its container, so writes are"
              + " refused or soon will be.",
          "Give it more memory, or set maxmemory and a policy that evicts.");
    } else if (info.evictor().roomBytes() < 0 && info.settings().get(MAXMEMORY) > 0) {
      add(
          "The data takes more than maxmemory.",
          "Raise it, delete keys, or choose a maxmemory-policy that can evict them.");
    }
  }

  private void examineUses(MemoryInfo info) {
    MemoryBudget memory = info.dataset().memory();
    Store store = info.dataset().store();
    weigh(
        store.fragmentedBytes(),
        "lie unused in slabs that are partly full",
        "With activedefrag yes they go back to the system.");
    weigh(
        store.retainedBytes(),
        "of overwritten data are kept for a save, a full sync or a move",
        "They are freed when that ends. snapshot-memory-limit bounds them.");
    weigh(
        memory.charged(Kind.CLIENTS),
        "are in clients' buffers",
        "CLIENT LIST shows whose, as tot-mem. maxmemory-clients limits them.");
    weigh(
        info.lagBytes(),
        "beyond repl-backlog-size are kept for replicas that lag",
        "INFO replication shows which. client-output-buffer-limit bounds them.");
    weigh(
        memory.charged(Kind.SCRIPTS),
        "are in scripts and libraries",
        "Pass values as arguments, not in a script's text. SCRIPT FLUSH empties the cache.");
    weigh(
        memory.charged(Kind.TRACKING),
        "record which keys clients have cached",
        "Lower tracking-table-max-keys, or use BCAST.");
  }

  private void weigh(long bytes, String what, String remedy) {
    if (bytes >= notableBytes) {
      add((bytes >> 20) + " MB " + what + ".", remedy);
    }
  }

  private void add(String evidence, String remedy) {
    findings.append(evidence).append("\n  -> ").append(remedy).append('\n');
  }
}
