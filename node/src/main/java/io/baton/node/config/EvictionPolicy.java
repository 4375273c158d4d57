package io.baton.node.config;

/**
 * Which keys give way when the data outgrows maxmemory. Volatile keys are those with a deadline.
 */
public enum EvictionPolicy {
  VOLATILE_LRU,
  VOLATILE_LFU,
  VOLATILE_RANDOM,
  VOLATILE_TTL,
  ALLKEYS_LRU,
  ALLKEYS_LFU,
  ALLKEYS_RANDOM,
  NOEVICTION;

  public boolean countsUses() {
    return this == VOLATILE_LFU || this == ALLKEYS_LFU;
  }

  public boolean takesAnyKey() {
    return this == ALLKEYS_LRU || this == ALLKEYS_LFU || this == ALLKEYS_RANDOM;
  }
}
