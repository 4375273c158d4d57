package io.baton.node.command.sortedset;

import static io.baton.store.sortedset.SortedSetValue.NO_SCORE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.data.Event;
import io.baton.store.sortedset.SortedSetValue;
import io.baton.store.sortedset.SortedSetValue.Change;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;

/** The options of ZADD, as the rule that makes a member's new score of its old one. */
public final class Addition implements DoubleUnaryOperator {
  private static final Event ADDED = Event.sortedSet("zadd");
  private static final Event INCREMENTED = Event.sortedSet("zincr");

  private boolean onlyNew;
  private boolean onlyExisting;
  private boolean onlyGreater;
  private boolean onlyLess;
  private boolean countsRescored;
  private boolean increments;

  private double given;

  /** What the rule made of the last member: no score if an option left it alone. */
  private double outcome;

  /** Takes NX, XX or CH, which GEOADD has too, and says whether one came next. */
  public boolean takeBasicOption(Options options) {
    if (options.take("NX")) {
      onlyNew = true;
    } else if (options.take("XX")) {
      onlyExisting = true;
    } else if (options.take("CH")) {
      countsRescored = true;
    } else {
      return false;
    }
    return true;
  }

  public boolean contradictsItself() {
    return onlyNew && onlyExisting;
  }

  /**
   * Gives scores to members of the set at argument 1, and replies.
   *
   * @param firstMember the position of the first member; the others follow {@code step} apart
   * @param replicate takes the number of members that were dealt with, which is all of them unless
   *     memory ran out
   */
  public void apply(Call call, double[] scores, int firstMember, int step, IntConsumer replicate) {
    int added = 0;
    int changed = 0;
    int done = 0;
    try (SortedSetValue set = SortedSets.edit(call, 1)) {
      for (; done < scores.length; done++) {
        given = scores[done];
        Change change = set.update(call.arg(firstMember + done * step), this);
        added += change == Change.ADDED ? 1 : 0;
        changed += change == Change.NONE ? 0 : 1;
      }
    } finally {
      if (changed > 0) {
        replicate.accept(done);
        call.changed(call.key(1), increments ? INCREMENTED : ADDED);
      }
    }
    if (increments) {
      MemberCommands.writeScore(call.reply(), outcome);
    } else {
      call.reply().integer(countsRescored ? changed : added);
    }
  }

  @Override
  public double applyAsDouble(double old) {
    if (Double.isNaN(old)) {
      outcome = onlyExisting ? NO_SCORE : given;
    } else {
      outcome = onlyNew ? NO_SCORE : rescore(old);
    }
    return outcome;
  }

  /** Runs ZADD, or ZINCRBY, which is ZADD with INCR. */
  static void run(Call call, boolean increments) {
    Addition addition = new Addition();
    addition.increments = increments;
    Options options = new Options(call, 2);
    while (addition.takeBasicOption(options) || addition.takeScoreOption(options)) {
      // The options come in any order.
    }
    int first = options.next();
    if ((call.count() - first) % 2 != 0) {
      throw CommandException.syntax();
    }
    double[] scores = new double[(call.count() - first) / 2];
    addition.check(scores.length);
    for (int i = 0; i < scores.length; i++) {
      scores[i] = SortedSets.number(call, first + 2 * i);
    }
    addition.apply(call, scores, first + 1, 2, done -> call.replicateUpTo(first + 2 * done));
  }

  private boolean takeScoreOption(Options options) {
    if (options.take("GT")) {
      onlyGreater = true;
    } else if (options.take("LT")) {
      onlyLess = true;
    } else if (options.take("INCR")) {
      increments = true;
    } else {
      return false;
    }
    return true;
  }

  private void check(int members) {
    if (contradictsItself()) {
      throw new CommandException("ERR XX and NX options at the same time are not compatible");
    }
    if (onlyNew ? onlyGreater || onlyLess : onlyGreater && onlyLess) {
      throw new CommandException(
          "ERR GT, LT, and/or NX options at the same time are not compatible");
    }
    if (increments && members > 1) {
      throw new CommandException("ERR INCR option supports a single increment-element pair");
    }
  }

  private double rescore(double old) {
    double score = increments ? old + given : given;
    if (Double.isNaN(score)) {
      throw new CommandException("ERR resulting score is not a number (NaN)");
    }
    return (onlyGreater && score <= old) || (onlyLess && score >= old) ? NO_SCORE : score;
  }
}
