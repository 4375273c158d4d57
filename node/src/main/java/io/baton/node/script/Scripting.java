package io.baton.node.script;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.Node;
import io.baton.node.data.Propagation;
import io.baton.node.eval.ScriptRunner;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Scheduler;
import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A node's scripts and functions, and what runs them. */
public final class Scripting {
  /** Begins the record that carries scripts to replicas. */
  private static final byte[] RECORD = "baton1S".getBytes(US_ASCII);

  private final Node node;
  private final ScriptRunner runner;
  private final ScriptCache cache;
  private final ScriptFeed toReplicas;
  private Functions functions;

  /** The scheduler must be one that goes on during a standstill. */
  public Scripting(Node node, Scheduler scheduler) {
    this.node = node;
    this.runner = new ScriptRunner(node, scheduler);
    this.cache = new ScriptCache(node);
    this.toReplicas = new ScriptFeed(cache, true);
    this.functions = new Functions(node);
  }

  public ScriptRunner runner() {
    return runner;
  }

  public ScriptCache cache() {
    return cache;
  }

  public Functions functions() {
    return functions;
  }

  public void replaceFunctions(Functions others) {
    functions = others;
  }

  /**
   * Tells replicas how the cache has changed. That is put off while writes are held, because a
   * failover counts on the stream standing still then.
   */
  public void replicateCache() {
    if (toReplicas.hasNext() && node.dataset().holds().find(Propagation.ALL_SLOTS, true) == null) {
      feedReplicas();
    }
  }

  /** Takes the entries of another node's {@link ScriptFeed}, and passes them on to replicas. */
  public void receive(byte[] bytes, int offset, int length) throws ProtocolException {
    ScriptFeed.apply(ByteBuffer.wrap(bytes, offset, length), cache);
    feedReplicas();
  }

  /** Adds the scripts of a snapshot. Replicas get them from a snapshot too. */
  public void install(ScriptCache loaded) {
    loaded.since(0).forEach(script -> cache.receive(script.source(), script.pinned));
    toReplicas.skip();
  }

  /** Takes the argument of a PING in the primary's stream, and says whether it held scripts. */
  public boolean replay(Slice argument) throws ProtocolException {
    byte[] bytes = argument.array();
    int start = argument.offset();
    int headerEnd = start + Math.min(RECORD.length, argument.length());
    if (!Arrays.equals(bytes, start, headerEnd, RECORD, 0, RECORD.length)) {
      return false;
    }
    receive(bytes, headerEnd, argument.length() - RECORD.length);
    return true;
  }

  private void feedReplicas() {
    if (node.replication().isReplica() || node.replication().position() == null) {
      toReplicas.skip();
    }
    while (toReplicas.hasNext()) {
      byte[] entries = toReplicas.next();
      node.replication().writeRecord(RECORD, entries, 0, entries.length);
    }
  }
}
