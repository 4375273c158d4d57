package io.baton.doctor;

/**
 * Something that is wrong. All its texts are printable, whatever bytes a key's name has.
 *
 * @param remedy the command or the change that mends it
 */
public record Finding(Kind kind, Severity severity, String evidence, String remedy) {
  /** The worst comes first. */
  public enum Severity {
    /** Commands fail now. */
    OUTAGE,
    /** Something is broken, or one more fault would be an outage. */
    WARNING,
    /** It costs speed or memory. */
    ADVICE
  }

  /** Within a severity, the most urgent come first. */
  public enum Kind {
    NO_PRIMARY(Severity.OUTAGE),
    UNCOVERED_SLOTS(Severity.OUTAGE),
    WRITES_REFUSED(Severity.OUTAGE),
    UNREACHABLE_NODE(Severity.WARNING),
    NODES_DISAGREE(Severity.WARNING),
    STUCK_MIGRATION(Severity.WARNING),
    LEFT_GROUP(Severity.WARNING),
    NO_IN_SYNC_REPLICA(Severity.WARNING),
    REPLICA_NOT_IN_SYNC(Severity.WARNING),
    USERS_DIFFER(Severity.WARNING),
    NO_ELECTABLE_REPLICA(Severity.WARNING),
    FULL_COVERAGE(Severity.WARNING),
    TOO_FEW_VOTERS(Severity.WARNING),
    SHARD_ON_ONE_HOST(Severity.WARNING),
    MAJORITY_ON_ONE_HOST(Severity.WARNING),
    SETTINGS_DIFFER(Severity.WARNING),
    UNEVEN_SLOTS(Severity.ADVICE),
    CROWDED_SLOT(Severity.ADVICE),
    BIG_KEY(Severity.ADVICE),
    HOT_KEY(Severity.ADVICE),
    HOT_SLOT(Severity.ADVICE),
    WHOLE_VALUE_READ(Severity.ADVICE),
    BUS_TRAFFIC(Severity.ADVICE),
    PUBSUB_TRAFFIC(Severity.ADVICE);

    private final Severity usually;

    Kind(Severity usually) {
      this.usually = usually;
    }
  }

  /** Nodes' own words, such as errors and settings, end up in findings too. */
  public Finding {
    evidence = evidence.replaceAll("[^ -~]", "?");
    remedy = remedy.replaceAll("[^ -~]", "?");
  }

  Finding(Kind kind, String evidence, String remedy) {
    this(kind, kind.usually, evidence, remedy);
  }
}
