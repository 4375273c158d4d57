package io.baton.store.memory;

/** A single block that points at nothing else to free. */
@Internal
public record RetiredBlock(Allocator allocator, long address, int size, long birth)
    implements Garbage {
  @Override
  public boolean free(Budget budget) {
    allocator.free(address, size);
    budget.spend(1);
    return true;
  }
}
