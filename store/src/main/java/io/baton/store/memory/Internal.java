package io.baton.store.memory;

/**
 * Marks what is public only so that the store's packages can share it. It deals in raw addresses or
 * skips copy-on-write, so no other module may use it. ArchitectureTest enforces that.
 */
public @interface Internal {}
