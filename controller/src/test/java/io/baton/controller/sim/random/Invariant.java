package io.baton.controller.sim.random;

/** What a random run must uphold. docs/internals/simulator.md explains each. */
enum Invariant {
  NODES_DO_NOT_FAIL,
  ONE_OWNER,
  NO_WRITE_IS_LOST_OR_DOUBLED,
  READS_ARE_LINEARIZABLE,
  CLIENTS_SEE_ONLY_MOVED,
  THE_CLUSTER_RECOVERS,
  REPLICAS_EQUAL_THEIR_PRIMARIES,
  KEYS_ARE_ONLY_ON_THEIR_OWNERS,
  THE_BEST_COPY_LEADS,
  A_FURTHER_CHANGE_SUCCEEDS
}
