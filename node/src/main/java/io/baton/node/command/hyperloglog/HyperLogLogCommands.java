package io.baton.node.command.hyperloglog;

import static io.baton.node.command.hyperloglog.Encoding.COUNT_OFFSET;
import static io.baton.node.config.Directives.HLL_SPARSE_MAX_BYTES;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.Typed;
import io.baton.node.config.Settings;
import io.baton.node.data.Event;
import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** PFADD, PFCOUNT and PFMERGE. */
public final class HyperLogLogCommands {
  private static final Event PFADD = Event.string("pfadd");

  private final Settings settings;
  private final Registers registers = new Registers();

  public HyperLogLogCommands(Settings settings) {
    this.settings = settings;
  }

  public void addTo(Handlers handlers) {
    handlers.add("pfadd", this::add).add("pfcount", this::count).add("pfmerge", this::merge);
  }

  private void add(Call call) {
    Entry entry = Typed.findToWrite(call, 1, ValueType.STRING);
    byte[] header = entry == null ? Encoding.newHeader() : Encoding.headerOf(entry.string());
    call.reserveMemoryToFinish();
    boolean changed =
        Encoding.isDense(header) ? addInPlace(call, header) : addAndRewrite(call, entry);
    if (changed) {
      call.replicate();
      call.changed(call.key(1), PFADD);
    }
    call.reply().integer(changed ? 1 : 0);
  }

  private static boolean addInPlace(Call call, byte[] header) {
    Keyspace keyspace = call.database().keyspace();
    boolean changed = false;
    for (int i = 2; i < call.count(); i++) {
      Observation seen = Observation.of(call.arg(i));
      int offset = Encoding.bitOf(seen.register()) / 8;
      int shift = Encoding.bitOf(seen.register()) % 8;
      Bytes value = requireNonNull(keyspace.find(call.key(1))).string();
      int length = Math.min(2, value.length() - offset);
      byte[] pair = new byte[2];
      value.copyTo(offset, pair, 0, length);
      if (seen.rank() > Encoding.denseRank(pair, shift)) {
        Encoding.putDenseRank(pair, shift, seen.rank());
        keyspace.writeString(call.key(1), offset, new Slice().set(pair, 0, length));
        changed = true;
      }
    }
    if (changed) {
      keyspace.writeString(call.key(1), 0, Slice.of(Encoding.stale(header)));
    }
    return changed;
  }

  private boolean addAndRewrite(Call call, @Nullable Entry entry) {
    Sketch sketch = sketchOf(entry);
    boolean changed = entry == null;
    for (int i = 2; i < call.count(); i++) {
      Observation seen = Observation.of(call.arg(i));
      changed |= sketch.raise(seen.register(), seen.rank());
    }
    if (changed) {
      store(call, entry, sketch);
    }
    return changed;
  }

  private void count(Call call) {
    if (call.count() > 2) {
      mergeAll(call);
      call.reply().integer(registers.estimate());
      return;
    }
    Entry entry = Typed.read(call, 1, ValueType.STRING);
    long count =
        entry == null
            ? 0
            : ByteBuffer.wrap(Encoding.headerOf(entry.string()))
                .order(LITTLE_ENDIAN)
                .getLong(COUNT_OFFSET);
    if (entry != null && count < 0) {
      registers.clear();
      Encoding.mergeInto(registers, entry.string());
      count = registers.estimate();
      cache(call, count);
    }
    call.reply().integer(count);
  }

  /** A read does not wait for a hold and also runs on replicas, so it may have to go without. */
  private static void cache(Call call, long count) {
    if (call.isReplayed() || call.database().mayChangeUnasked(call.slot())) {
      Slice bytes =
          Slice.of(ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(count).array());
      call.database().keyspace().writeString(call.key(1), COUNT_OFFSET, bytes);
      call.replicateAs("SETRANGE").add(call.key(1)).add(COUNT_OFFSET).add(bytes).emit();
    }
  }

  private void merge(Call call) {
    boolean anyDense = mergeAll(call);
    Entry entry = Typed.findToWrite(call, 1, ValueType.STRING);
    Sketch sketch = sketchOf(entry);
    if (anyDense) {
      sketch.makeDense();
    }
    sketch.raiseTo(registers);
    store(call, entry, sketch);
    call.replicate();
    call.changed(call.key(1), PFADD);
    call.reply().ok();
  }

  /** Loads the union of every key, and says whether any of them is dense. */
  private boolean mergeAll(Call call) {
    registers.clear();
    boolean anyDense = false;
    for (int i = 1; i < call.count(); i++) {
      Entry entry = Typed.read(call, i, ValueType.STRING);
      if (entry != null) {
        anyDense |= Encoding.isDense(Encoding.headerOf(entry.string()));
        Encoding.mergeInto(registers, entry.string());
      }
    }
    return anyDense;
  }

  private Sketch sketchOf(@Nullable Entry entry) {
    long maxSparseBytes = settings.get(HLL_SPARSE_MAX_BYTES);
    return entry == null
        ? Sketch.empty(maxSparseBytes)
        : new Sketch(entry.string(), maxSparseBytes);
  }

  private static void store(Call call, @Nullable Entry old, Sketch sketch) {
    long deadline = old == null ? Keyspace.NO_DEADLINE : old.deadline();
    call.database().keyspace().setString(call.key(1), sketch.changedValue(), deadline);
  }
}
