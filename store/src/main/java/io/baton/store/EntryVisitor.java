package io.baton.store;

/** Receives entries, each valid only during the call. It must not change their keyspace. */
@FunctionalInterface
public interface EntryVisitor {
  void visit(Entry entry);
}
