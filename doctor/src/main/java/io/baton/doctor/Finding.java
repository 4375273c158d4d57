package io.baton.doctor;

/**
 * Something that is wrong. All its texts are printable, whatever bytes a key's name has.
 *
 * @param remedy the command or the change that mends it
 */
public record Finding(Kind kind, String evidence, String remedy) {
  /** The most urgent come first. */
  public enum Kind {
    UNREACHABLE_NODE,
    UNCOVERED_SLOTS,
    NODES_DISAGREE,
    STUCK_MIGRATION,
    NO_IN_SYNC_REPLICA,
    NO_ELECTABLE_REPLICA,
    FULL_COVERAGE,
    TOO_FEW_VOTERS,
    SHARD_ON_ONE_HOST,
    MAJORITY_ON_ONE_HOST,
    UNEVEN_SLOTS,
    CROWDED_SLOT,
    BIG_KEY,
    SETTINGS_DIFFER,
    HOT_KEY,
    HOT_SLOT,
    WHOLE_VALUE_READ,
    BUS_TRAFFIC,
    PUBSUB_TRAFFIC
  }

  /** Nodes' own words, such as errors and settings, end up in findings too. */
  public Finding {
    evidence = evidence.replaceAll("[^ -~]", "?");
    remedy = remedy.replaceAll("[^ -~]", "?");
  }
}
