package io.baton.node.script;

import io.baton.lua.vm.Closure;
import io.baton.lua.vm.LuaError;
import io.baton.node.call.CommandException;
import io.baton.node.data.MemoryBudget;
import io.baton.node.data.Propagation;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SequencedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The scripts that EVALSHA can name. Those that only EVAL brought give way to newer ones; those of
 * SCRIPT LOAD stay until a flush. Sources and compiled code may each take lua-memory-limit.
 */
public final class ScriptCache {
  private static final int MAX_EVICTABLE = 500;

  private final ScriptMemory memory;
  private final Environment environment;
  private final Stats stats;
  private final Propagation propagation;
  private final Map<String, Script> bySha = new HashMap<>();
  private final Map<String, Script> bySource = new HashMap<>();
  private final NavigableMap<Long, Script> bySerial = new TreeMap<>();

  /** Least recently used first. */
  private final SequencedSet<Script> evictable = new LinkedHashSet<>();

  private @Nullable Engine engine;
  private long serials;
  private long additions;
  private long flushes;
  private long sourceBytes;
  private long compiledBytes;

  ScriptCache(ScriptMemory memory, Environment environment, Stats stats, Propagation propagation) {
    this.memory = memory;
    this.environment = environment;
    this.stats = stats;
    this.propagation = propagation;
  }

  public int size() {
    return bySha.size();
  }

  public long bytes() {
    return sourceBytes + compiledBytes;
  }

  /** The memory of the machine that runs scripts. */
  public long engineBytes() {
    return engine == null ? 0 : engine.usedBytes(!propagation.isInAtomic());
  }

  /** The digest may be in either case. */
  public @Nullable Script find(String sha) {
    Script script = bySha.get(sha);
    return script != null ? script : bySha.get(sha.toLowerCase(Locale.ROOT));
  }

  /** Finds a script by its source, or compiles and adds it. */
  public Script load(String source, boolean pin) {
    Script script = bySource.get(source);
    if (script == null) {
      // Those that only EVAL brings are few, and must run even in a full process.
      if (pin && !memory.hasRoom(source.length())) {
        throw new CommandException("OOM " + MemoryBudget.REFUSAL);
      }
      script = new Script(source);
      Program program = compile(script);
      if (!add(script, pin)) {
        throw new CommandException("OOM the cached scripts would exceed lua-memory-limit");
      }
      keep(script, program);
    }
    if (pin) {
      pin(script);
    }
    return script;
  }

  /** Counts as a use of the script. */
  public Program program(Script script) {
    if (!script.pinned) {
      evictable.addLast(script);
      // Replicas see no uses, and would evict even the most used script in its turn.
      if (script.withheld || additions - script.additions > MAX_EVICTABLE / 2) {
        passOn(script);
      }
    }
    return script.program != null ? script.program : keep(script, compile(script));
  }

  /**
   * The text of an EVAL may hold data, which FLUSHALL must not leave on disk. EVALSHA still finds
   * these scripts, but they are neither saved nor passed on until they are used again.
   */
  public void withholdEvaluated() {
    evictable.forEach(script -> script.withheld = true);
  }

  public void flush() {
    bySha.clear();
    bySource.clear();
    bySerial.clear();
    evictable.clear();
    engine = null;
    sourceBytes = 0;
    compiledBytes = 0;
    flushes++;
  }

  /** Takes a script from another node, unless it does not fit: clients can load it again. */
  void receive(String source, boolean pin) {
    Script script = bySource.get(source);
    if (script == null) {
      script = new Script(source);
      if (!add(script, pin)) {
        return;
      }
    } else if (!script.pinned) {
      evictable.addLast(script);
      passOn(script);
    }
    if (pin) {
      pin(script);
    }
  }

  long flushes() {
    return flushes;
  }

  /** The oldest script that SCRIPT LOAD has brought since a serial was given out. */
  public @Nullable Script firstLoadedSince(long serial) {
    for (Script script : since(serial)) {
      if (script.pinned) {
        return script;
      }
    }
    return null;
  }

  public long lastSerial() {
    return serials;
  }

  /** The scripts that were added, or changed, since a serial was given out. */
  Collection<Script> since(long serial) {
    return bySerial.tailMap(serial, false).values();
  }

  private boolean add(Script script, boolean pin) {
    long room = memory.limitBytes() - script.bytes();
    int kept = pin ? MAX_EVICTABLE : MAX_EVICTABLE - 1;
    while (!evictable.isEmpty() && (evictable.size() > kept || sourceBytes > room)) {
      evict(evictable.removeFirst());
    }
    if (sourceBytes > room) {
      return false;
    }
    additions++;
    sourceBytes += script.bytes();
    bySha.put(script.sha(), script);
    bySource.put(script.source(), script);
    evictable.add(script);
    passOn(script);
    return true;
  }

  private void pin(Script script) {
    if (!script.pinned) {
      script.pinned = true;
      evictable.remove(script);
      passOn(script);
    }
  }

  private void passOn(Script script) {
    bySerial.remove(script.serial);
    script.withheld = false;
    script.serial = ++serials;
    script.additions = additions;
    bySerial.put(script.serial, script);
  }

  private void evict(Script script) {
    bySha.remove(script.sha());
    bySource.remove(script.source());
    bySerial.remove(script.serial);
    sourceBytes -= script.bytes();
    compiledBytes -= script.program == null ? 0 : script.compiledBytes;
    stats.count(Stats.Counter.EVICTED_SCRIPTS);
  }

  private Program compile(Script script) {
    if (engine == null) {
      engine = new Engine(memory, environment, Program.Kind.SCRIPT);
    }
    try {
      long usedBefore = engine.usedBytes(false);
      Closure body = engine.compile(script.source(), "@user_script");
      script.compiledBytes = Math.max(script.bytes(), engine.usedBytes(false) - usedBefore);
      return new Program(Program.Kind.SCRIPT, script.sha(), script.traits(), engine, body);
    } catch (LuaError error) {
      throw new CommandException(
          "ERR Error compiling script (new function): " + LuaText.decode(error.getMessage()));
    }
  }

  private Program keep(Script script, Program program) {
    if (compiledBytes + script.compiledBytes > memory.limitBytes()) {
      bySha.values().forEach(other -> other.program = null);
      compiledBytes = 0;
    }
    compiledBytes += script.compiledBytes;
    script.program = program;
    return program;
  }
}
