package io.baton.store.rdb;

import io.baton.store.ElementRun;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.SetValue;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Sets. They are written as plain members, and so is a part. */
final class SetFormat implements CollectionFormat {
  private static final int PLAIN = 2;
  private static final int INTSET = 11;
  private static final int LISTPACK = 20;

  private static final PlainElements<SetValue> MEMBERS =
      new PlainElements<>(
          /* named= */ true, /* valued= */ false, /* numbered= */ false, SetFormat::addAll);

  @Override
  public int rdbType(Entry entry) {
    return PLAIN;
  }

  @Override
  public Writer writer(Entry entry) {
    return new ElementWriter(SetValue.of(entry), /* counted= */ true, SetFormat::putMember);
  }

  @Override
  public Writer partWriter(Entry entry) {
    return new ElementWriter(SetValue.of(entry), /* counted= */ false, SetFormat::putMember);
  }

  @Override
  public @Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    return switch (rdbType) {
      case PLAIN -> new PlainLoader();
      case INTSET -> new BlobLoader(0, SetFormat::addIntset);
      case LISTPACK -> new BlobLoader(0, SetFormat::addListpack);
      default -> null;
    };
  }

  @Override
  public long tableSize(Entry entry) {
    return SetValue.of(entry).size();
  }

  @Override
  public void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    try (SetValue set = SetValue.edit(keyspace, key)) {
      MEMBERS.applyPart(in, set);
    }
  }

  private static void addAll(SetValue set, ElementRun run, RdbInput source) throws RdbException {
    set.prepareFor(run);
    for (int i = 0; i < run.size(); i++) {
      add(set, run.name(i), source);
    }
  }

  private static void putMember(ByteSink out, Element member) {
    Rdb.putString(out, member.name());
  }

  /** An intset is the width of its numbers (4 bytes), their count (4), and they, ascending. */
  private static void addIntset(Slice blob, RdbInput source, Keyspace keyspace, Key key)
      throws RdbException {
    int header = 2 * Integer.BYTES;
    long width = blob.length() < header ? 0 : numberAt(blob, 0, Integer.BYTES);
    if ((width != Short.BYTES && width != Integer.BYTES && width != Long.BYTES)
        || header + width * numberAt(blob, Integer.BYTES, Integer.BYTES) != blob.length()) {
      throw source.error("an intset has the wrong size");
    }
    int step = (int) width;
    try (SetValue set = SetValue.edit(keyspace, key)) {
      for (int at = header; at < blob.length(); at += step) {
        long number = numberAt(blob, at, step);
        if (at > header && number <= numberAt(blob, at - step, step)) {
          throw source.error("an intset is out of order");
        }
        set.add(ItemReader.spell(number));
      }
    }
  }

  private static long numberAt(Slice blob, int at, int width) {
    return RdbInput.littleEndian(blob.array(), blob.offset() + at, width);
  }

  private static void addListpack(Slice blob, RdbInput source, Keyspace keyspace, Key key)
      throws RdbException {
    ItemReader items = new ListpackReader(blob, source);
    try (SetValue set = SetValue.edit(keyspace, key)) {
      while (items.hasNext()) {
        add(set, items.next(), source);
      }
    }
  }

  private static void add(SetValue set, ArrayBytes member, RdbInput source) throws RdbException {
    if (!set.add(member)) {
      throw source.error("a set has a member twice");
    }
  }

  private static final class PlainLoader implements Loader {
    private final StringReader strings = new StringReader();
    private boolean counted;
    private long left;

    @Override
    public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
      if (!counted) {
        left = in.readLength();
        in.run().setExpected(left);
        counted = true;
        return left == 0;
      }
      int added =
          strings.hasBegun() ? 0 : MEMBERS.load(in, left, () -> SetValue.edit(keyspace, key));
      if (added > 0) {
        left -= added;
        return left == 0;
      }
      Slice member = strings.advance(in);
      if (member == null) {
        return false;
      }
      try (SetValue set = SetValue.edit(keyspace, key)) {
        add(set, member, in);
      }
      return --left == 0;
    }
  }
}
