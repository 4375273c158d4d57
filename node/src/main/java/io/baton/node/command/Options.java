package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import java.util.regex.Pattern;

/** Reads a command's options from left to right. Their names may be in any letter case. */
public final class Options {
  private static final Pattern INTEGER = Pattern.compile("-?\\d+");

  private final Call call;
  private final int end;
  private int position;
  private int gapStart = -1;
  private int gapEnd;

  public Options(Call call, int firstPosition) {
    this(call, firstPosition, call.count());
  }

  /** Options that stop before a position. */
  public Options(Call call, int firstPosition, int end) {
    this.call = call;
    this.end = end;
    this.position = firstPosition;
  }

  /** Leaves out the arguments from one position up to another, which are no options. */
  public Options around(int from, int to) {
    gapStart = from;
    gapEnd = to;
    position = position == from ? to : position;
    return this;
  }

  public boolean hasNext() {
    return position < end;
  }

  /** Whether an argument follows that is an integer. */
  public boolean hasNextNumber() {
    return hasNext() && INTEGER.matcher(call.text(position)).matches();
  }

  /** Passes the next argument if it is this word, and says whether it was. */
  public boolean take(String word) {
    return take(word, 0);
  }

  /** The same, provided that the option's values follow it. */
  public boolean take(String word, int values) {
    boolean found = position + values < end && call.is(position, word);
    if (found) {
      next();
    }
    return found;
  }

  /** Passes the next argument, whatever it is, and returns its position. */
  public int next() {
    if (!hasNext()) {
      throw CommandException.syntax();
    }
    int passed = position++;
    if (position == gapStart) {
      position = gapEnd;
    }
    return passed;
  }

  /** Passes so many arguments, which must be there, and returns the position of the first. */
  public int next(int count) {
    int first = position;
    for (int i = 0; i < count; i++) {
      next();
    }
    return first;
  }

  public String nextText() {
    return call.text(next());
  }

  public long nextInteger() {
    return call.integer(next());
  }

  /** Refuses any argument that is left. */
  public void end() {
    if (hasNext()) {
      throw CommandException.syntax();
    }
  }
}
