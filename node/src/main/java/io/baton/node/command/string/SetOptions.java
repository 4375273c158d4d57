package io.baton.node.command.string;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import io.baton.store.Entry;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The options that SET, MSETEX and GETEX share. One may be repeated, but not contradicted. */
final class SetOptions {
  private static final TimeForm[] TIME_FORMS = TimeForm.values();

  private enum Condition {
    NONE,
    ABSENT,
    PRESENT,
    COMPARED
  }

  private final Call call;
  private final Options options;
  private Condition condition = Condition.NONE;
  private @Nullable Comparison comparison;
  private int expectedPosition;
  private boolean wantsOldValue;
  private boolean keepsDeadline;
  private boolean removesDeadline;
  private @Nullable TimeForm timeForm;
  private int timePosition;
  private long deadline = NO_DEADLINE;

  private SetOptions(Call call, int firstPosition) {
    this.call = call;
    this.options = new Options(call, firstPosition);
  }

  static SetOptions ofSet(Call call) {
    return new SetOptions(call, 3)
        .parse(o -> o.takeTime() || o.takePresence() || o.takeKeepTtl() || o.takeOldValueOption());
  }

  static SetOptions ofMsetex(Call call, int firstPosition) {
    return new SetOptions(call, firstPosition)
        .parse(o -> o.takeTime() || o.takePresence() || o.takeKeepTtl());
  }

  static SetOptions ofGetex(Call call) {
    return new SetOptions(call, 2).parse(o -> o.takeTime() || o.takePersist());
  }

  /** Whether a key in this state may be written. */
  boolean allows(@Nullable Entry entry) {
    return switch (condition) {
      case NONE -> true;
      case ABSENT -> entry == null;
      case PRESENT -> entry != null;
      case COMPARED -> requireNonNull(comparison).holds(entry, call, expectedPosition);
    };
  }

  boolean wantsOldValue() {
    return wantsOldValue;
  }

  boolean keepsDeadline() {
    return keepsDeadline;
  }

  boolean removesDeadline() {
    return removesDeadline;
  }

  /** The deadline that was given, or {@code NO_DEADLINE}. */
  long deadline() {
    return deadline;
  }

  private SetOptions parse(Predicate<SetOptions> takeOption) {
    while (options.hasNext()) {
      require(takeOption.test(this));
    }
    if (timeForm != null) {
      require(!keepsDeadline && !removesDeadline);
      deadline = timeForm.readPositive(call, timePosition);
    }
    return this;
  }

  private boolean takeTime() {
    for (TimeForm form : TIME_FORMS) {
      if (options.take(form.name())) {
        require(timeForm == null || timeForm == form);
        timeForm = form;
        timePosition = options.next();
        return true;
      }
    }
    return false;
  }

  private boolean takePresence() {
    boolean absent = options.take("NX");
    if (!absent && !options.take("XX")) {
      return false;
    }
    Condition wanted = absent ? Condition.ABSENT : Condition.PRESENT;
    require(condition == Condition.NONE || condition == wanted);
    condition = wanted;
    return true;
  }

  private boolean takeOldValueOption() {
    Comparison wanted = Comparison.take(options);
    if (wanted != null) {
      // Valkey refuses a second IFEQ, which Redis takes and passes on.
      boolean mayRepeat = wanted != Comparison.IFEQ || call.isReplayed();
      require(condition == Condition.NONE || (comparison == wanted && mayRepeat));
      condition = Condition.COMPARED;
      comparison = wanted;
      expectedPosition = options.next();
      return true;
    }
    boolean taken = options.take("GET");
    wantsOldValue |= taken;
    return taken;
  }

  private boolean takeKeepTtl() {
    boolean taken = options.take("KEEPTTL");
    keepsDeadline |= taken;
    return taken;
  }

  private boolean takePersist() {
    boolean taken = options.take("PERSIST");
    removesDeadline |= taken;
    return taken;
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw CommandException.syntax();
    }
  }
}
