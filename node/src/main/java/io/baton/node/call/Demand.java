package io.baton.node.call;

import static java.util.Objects.requireNonNull;

import io.baton.node.data.Propagation;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import java.util.Set;

/** What a command, or a transaction as a whole, needs of the node that is to run it. */
public final class Demand {
  private int slot = Propagation.ALL_SLOTS;
  private boolean crossesSlots;
  private boolean needsData;
  private boolean needsFreshData;
  private boolean writes;
  private boolean mayWrite;
  private boolean mayReplicate;
  private boolean publishes;
  private boolean needsMemory;
  private boolean usesData;
  private boolean hasKeys;
  private boolean mayWriteAnywhere;
  private boolean nested;

  public Demand of(Call call, CommandSpec spec) {
    nested = false;
    slot = call.slot();
    crossesSlots = call.crossesSlots();
    needsData = !spec.has(CommandFlag.LOADING);
    needsFreshData = !spec.has(CommandFlag.STALE);
    writes = spec.has(CommandFlag.WRITE);
    mayWrite = writes || spec.has(CommandFlag.MAY_WRITE);
    needsMemory = spec.has(CommandFlag.DENYOOM);
    if (mayWrite
        && !writes
        && requireNonNull(call.command()).handler() instanceof Handler.Variable script) {
      refine(script.flags(call));
    }
    usesData = spec.usesData();
    mayReplicate = mayWrite || spec.has(CommandFlag.MAY_REPLICATE);
    publishes = mayReplicate && spec.has(CommandFlag.PUBSUB);
    hasKeys = slot != Propagation.ALL_SLOTS && !spec.has(CommandFlag.PUBSUB);
    mayWriteAnywhere = mayWrite && slot == Propagation.ALL_SLOTS;
    return this;
  }

  /** For another call of the same plain command, which differs only in its keys. */
  public Demand withKeysOf(Call call) {
    slot = call.slot();
    crossesSlots = call.crossesSlots();
    return this;
  }

  /**
   * Says that a script makes the call.
   *
   * @param hasMemory whether it may pass maxmemory
   */
  public Demand inScript(boolean hasMemory) {
    nested = true;
    needsMemory &= !hasMemory;
    return this;
  }

  public int slot() {
    return slot;
  }

  public boolean crossesSlots() {
    return crossesSlots;
  }

  public boolean needsData() {
    return needsData;
  }

  /** Whether replica-serve-stale-data applies to it. */
  public boolean needsFreshData() {
    return needsFreshData;
  }

  public boolean writes() {
    return writes;
  }

  public boolean mayWrite() {
    return mayWrite;
  }

  public boolean mayReplicate() {
    return mayReplicate;
  }

  public boolean publishes() {
    return publishes;
  }

  public boolean needsMemory() {
    return needsMemory;
  }

  public boolean usesData() {
    return usesData;
  }

  /** Whether the slot is that of keys, and not only of shard channels. */
  public boolean hasKeys() {
    return hasKeys;
  }

  /** Whether a command that may write has no keys, and so may touch any slot. */
  public boolean mayWriteAnywhere() {
    return mayWriteAnywhere;
  }

  /** Whether a script calls it. */
  public boolean nested() {
    return nested;
  }

  private void refine(Set<CommandFlag> flags) {
    writes = flags.contains(CommandFlag.WRITE);
    mayWrite = writes || flags.contains(CommandFlag.MAY_WRITE);
    needsMemory = flags.contains(CommandFlag.DENYOOM);
  }

  public void add(Call call, CommandSpec spec) {
    Demand other = new Demand().of(call, spec);
    if (slot == Propagation.ALL_SLOTS) {
      slot = other.slot;
    }
    crossesSlots |=
        other.crossesSlots || (other.slot != Propagation.ALL_SLOTS && other.slot != slot);
    needsData |= other.needsData;
    needsFreshData |= other.needsFreshData;
    usesData |= other.usesData;
    writes |= other.writes;
    mayWrite |= other.mayWrite;
    mayReplicate |= other.mayReplicate;
    publishes |= other.publishes;
    hasKeys |= other.hasKeys;
    needsMemory |= other.needsMemory;
    mayWriteAnywhere |= other.mayWriteAnywhere;
  }
}
