package io.baton.node.script;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.MemoryBudget;
import io.baton.node.data.Propagation;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A node's scripts and functions. */
public final class Scripting {
  /** Begins the record that carries scripts to replicas. */
  private static final byte[] RECORD = "baton1S".getBytes(US_ASCII);

  private final ScriptMemory memory;
  private final Environment environment;
  private final Stats stats;
  private final Dataset dataset;
  private final ReplicationStream stream;

  private final ScriptCache cache;
  private final ScriptFeed toReplicas;
  private Functions functions;

  public Scripting(
      Settings settings,
      Environment environment,
      Stats stats,
      Dataset dataset,
      ReplicationStream stream) {
    this.memory = new ScriptMemory(settings, environment.host().memory(), dataset.memory());
    this.environment = environment;
    this.stats = stats;
    this.dataset = dataset;
    this.stream = stream;
    this.cache = newCache();
    this.toReplicas = new ScriptFeed(cache, true);
    this.functions = newFunctions();
  }

  /** An empty cache, to be filled and then {@linkplain #install installed}. */
  public ScriptCache newCache() {
    return new ScriptCache(memory, environment, stats, dataset.propagation());
  }

  /**
   * An empty set of libraries, which may then {@linkplain #replaceFunctions replace} the node's.
   */
  public Functions newFunctions() {
    return new Functions(memory, environment);
  }

  public ScriptMemory memory() {
    return memory;
  }

  public void tick() {
    dataset.memory().recount(MemoryBudget.Kind.SCRIPTS, cache.bytes() + functions.keptBytes());
    replicateCache();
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
    if (toReplicas.hasNext() && dataset.holds().find(Propagation.ALL_SLOTS, true) == null) {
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

  /** Takes the argument of a PING in a primary's stream, and says whether it was for scripts. */
  public boolean replay(Bytes argument) throws ProtocolException {
    byte[] header = new byte[Math.min(RECORD.length, argument.length())];
    argument.copyTo(0, header, 0, header.length);
    if (!Arrays.equals(header, RECORD)) {
      return false;
    }
    receive(argument.toArray(), RECORD.length, argument.length() - RECORD.length);
    return true;
  }

  private void feedReplicas() {
    if (stream.isFollowing() || stream.position() == null) {
      toReplicas.skip();
    }
    while (toReplicas.hasNext()) {
      byte[] entries = toReplicas.next();
      stream.writeRecord(RECORD, Slice.of(entries));
    }
  }
}
