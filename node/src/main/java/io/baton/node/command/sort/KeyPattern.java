package io.baton.node.command.sort;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.node.call.Call;
import io.baton.node.data.Database;
import io.baton.protocol.KeySlot;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What BY and GET take: {@code #} for the element itself, or a key's name whose first {@code *}
 * stands for the element, perhaps followed by {@code ->} and a field of that hash.
 */
final class KeyPattern {
  /** A tag with nothing before its end that could be special in a pattern. */
  private static final Pattern FIXED_TAG = Pattern.compile("[^*?\\[\\\\{]*+\\{[^*?\\[\\\\}]++}");

  private static final Pattern LITERAL = Pattern.compile("[^*?\\[\\\\]*+");
  private static final String ARROW = "->";

  private final byte[] bytes;
  private final String text;
  private final int star;
  private final int keyEnd;
  private final @Nullable Slice field;

  KeyPattern(byte[] bytes) {
    this.bytes = bytes;
    text = new String(bytes, ISO_8859_1);
    star = text.indexOf('*');
    int arrow = text.indexOf(ARROW, star + 1);
    int fieldStart = arrow + ARROW.length();
    field =
        arrow >= 0 && fieldStart < bytes.length
            ? new Slice().set(bytes, fieldStart, bytes.length - fieldStart)
            : null;
    keyEnd = field == null ? bytes.length : arrow;
  }

  boolean isElement() {
    return text.equals("#");
  }

  boolean namesKeys() {
    return star >= 0;
  }

  /** Whether every key that the pattern can make is in this slot of a cluster. */
  boolean staysIn(int slot) {
    return (FIXED_TAG.matcher(text).lookingAt() || LITERAL.matcher(text).matches())
        && KeySlot.of(bytes) == slot;
  }

  /**
   * The value for an element, which is valid until the next look-up. Null if there is no such
   * string or field.
   */
  @Nullable Bytes lookUp(Call call, Bytes element) {
    if (!namesKeys()) {
      return isElement() ? element : null;
    }
    byte[] name = Arrays.copyOf(bytes, keyEnd - 1 + element.length());
    element.copyTo(0, name, star, element.length());
    System.arraycopy(bytes, star + 1, name, star + element.length(), keyEnd - star - 1);
    // A standalone node has one slot, and in a cluster the pattern stays in that of the command.
    Database database = call.database();
    Entry entry = database.read(Key.of(name, call.slot()));
    if (entry == null || entry.type() != (field == null ? ValueType.STRING : ValueType.HASH)) {
      return null;
    }
    if (field == null) {
      return entry.string();
    }
    Element found =
        HashValue.of(database.keyspace().store(), entry, database.expiredBefore()).find(field);
    return found == null ? null : found.value();
  }
}
