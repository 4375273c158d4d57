package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.protocol.Glob;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The options of SCAN, and of the commands that scan one collection.
 *
 * @param type the type of key that SCAN wants, if it names one
 * @param namesOnly whether values or scores are left out
 */
public record ScanOptions(
    int count, @Nullable Glob pattern, @Nullable ValueType type, boolean namesOnly) {
  public static final ScanOptions DEFAULT = new ScanOptions(10, null, null, false);

  /** Reads the options for a collection of this type, or with null for the keyspace. */
  public static ScanOptions parse(Options options, Call call, @Nullable ValueType scanned) {
    return parse(options, call, scanned, () -> false);
  }

  /** The same, for a command with more options. {@code takeOther} says whether it took one. */
  public static ScanOptions parse(
      Options options, Call call, @Nullable ValueType scanned, BooleanSupplier takeOther) {
    int count = DEFAULT.count;
    Glob pattern = null;
    ValueType type = null;
    boolean namesOnly = false;
    while (options.hasNext()) {
      if (options.take("COUNT")) {
        count = Math.clamp(options.nextInteger(), 0, Integer.MAX_VALUE);
        if (count == 0) {
          throw CommandException.syntax();
        }
      } else if (options.take("MATCH")) {
        pattern = new Glob(call.arg(options.next()).toArray());
      } else if (scanned == null && options.take("TYPE")) {
        type = typeNamed(options.nextText());
      } else if (options.take("NOVALUES")) {
        require(scanned == ValueType.HASH, "ERR NOVALUES option can only be used in HSCAN");
        namesOnly = true;
      } else if (options.take("NOSCORES")) {
        require(scanned == ValueType.SORTED_SET, "ERR NOSCORES option can only be used in ZSCAN");
        namesOnly = true;
      } else if (!takeOther.getAsBoolean()) {
        throw CommandException.syntax();
      }
    }
    return new ScanOptions(count, pattern, type, namesOnly);
  }

  public boolean matches(Bytes name) {
    return pattern == null || pattern.matches(name.toArray());
  }

  public boolean selects(Entry entry) {
    return (type == null || entry.type() == type) && matches(entry.key());
  }

  private static ValueType typeNamed(String name) {
    for (ValueType type : ValueType.values()) {
      if (type.label().equalsIgnoreCase(name)) {
        return type;
      }
    }
    throw new CommandException("ERR unknown type name '" + name + "'");
  }

  private static void require(boolean condition, String error) {
    if (!condition) {
      throw new CommandException(error);
    }
  }
}
