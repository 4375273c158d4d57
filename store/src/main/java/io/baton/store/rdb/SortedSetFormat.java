package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.store.ElementRun;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.sortedset.SortedSetValue;
import java.io.Writer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sorted sets. They are written as members with binary scores, and so is a part. */
final class SortedSetFormat implements CollectionFormat {
  private static final int TEXT_SCORES = 3;
  private static final int BINARY_SCORES = 5;
  private static final int ZIPLIST = 12;
  private static final int LISTPACK = 17;

  // What may stand in place of the length of a score's text.
  private static final int NOT_A_NUMBER = 253;
  private static final int PLUS_INFINITY = 254;
  private static final int MINUS_INFINITY = 255;

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");

  private static final PlainElements<SortedSetValue> MEMBERS =
      new PlainElements<>(
          /* named= */ true, /* valued= */ false, /* numbered= */ true, SortedSetFormat::addRun);

  @Override
  public int rdbType(Entry entry) {
    return BINARY_SCORES;
  }

  @Override
  public Writer writer(Entry entry) {
    return partWriter(entry).counted();
  }

  @Override
  public @Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    return switch (rdbType) {
      case TEXT_SCORES, BINARY_SCORES -> new PlainLoader(rdbType == BINARY_SCORES);
      case ZIPLIST ->
          new BlobLoader(
              0,
              (blob, in, keyspace, key) -> addAll(new ZiplistReader(blob, in), in, keyspace, key));
      case LISTPACK ->
          new BlobLoader(
              0,
              (blob, in, keyspace, key) -> addAll(new ListpackReader(blob, in), in, keyspace, key));
      default -> null;
    };
  }

  @Override
  public RankWriter partWriter(Entry entry) {
    SortedSetValue set = SortedSetValue.of(entry);
    return new RankWriter(
        set.size(),
        (out, rank) -> {
          Rdb.putString(out, set.memberAt(rank));
          out.putLittleEndian(Double.doubleToRawLongBits(set.scoreAt(rank)), Double.BYTES);
        });
  }

  @Override
  public long tableSize(Entry entry) {
    return SortedSetValue.of(entry).size();
  }

  @Override
  public void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    try (SortedSetValue set = SortedSetValue.edit(keyspace, key)) {
      MEMBERS.applyPart(in, set);
    }
  }

  private static void addRun(SortedSetValue set, ElementRun run, RdbInput source)
      throws RdbException {
    for (int i = set.appendInOrder(run); i < run.size(); i++) {
      add(set, run.name(i), Double.longBitsToDouble(run.number(i)), source);
    }
  }

  private static void addAll(ItemReader items, RdbInput source, Keyspace keyspace, Key key)
      throws RdbException {
    try (SortedSetValue set = SortedSetValue.edit(keyspace, key)) {
      while (items.hasNext()) {
        add(set, items.next(), parse(items.next()), source);
      }
    }
  }

  private static void add(SortedSetValue set, ArrayBytes member, double score, RdbInput source)
      throws RdbException {
    if (Double.isNaN(score)) {
      throw source.error("a sorted set has a score that is not a number");
    }
    if (set.put(member, score) != SortedSetValue.Change.ADDED) {
      throw source.error("a sorted set has a member twice");
    }
  }

  private static double readBinaryScore(RdbInput in) throws RdbException {
    return Double.longBitsToDouble(in.readLittleEndian(Double.BYTES));
  }

  private static double readTextScore(RdbInput in) throws RdbException {
    int length = in.readByte();
    return switch (length) {
      case NOT_A_NUMBER -> Double.NaN;
      case PLUS_INFINITY -> Double.POSITIVE_INFINITY;
      case MINUS_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> parse(in.take(length, new Slice()));
    };
  }

  private static double parse(Slice score) {
    String text = new String(score.array(), score.offset(), score.length(), ISO_8859_1);
    return switch (text) {
      case "inf" -> Double.POSITIVE_INFINITY;
      case "-inf" -> Double.NEGATIVE_INFINITY;
      default -> DECIMAL.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    };
  }

  private static final class PlainLoader implements Loader {
    private final boolean binary;
    private final StringReader strings = new StringReader();
    private long left = -1;

    /** A copy, since its score may come in the next chunk. */
    private @Nullable Slice member;

    PlainLoader(boolean binary) {
      this.binary = binary;
    }

    @Override
    public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
      if (left < 0) {
        left = in.readCount();
        in.run().setExpected(left);
      } else if (member == null) {
        int added =
            !binary || strings.hasBegun()
                ? 0
                : MEMBERS.load(in, left, () -> SortedSetValue.edit(keyspace, key));
        if (added > 0) {
          left -= added;
          return left == 0;
        }
        Slice string = strings.advance(in);
        member = string == null ? null : Slice.of(string.toArray());
      } else {
        double score = binary ? readBinaryScore(in) : readTextScore(in);
        try (SortedSetValue set = SortedSetValue.edit(keyspace, key)) {
          add(set, member, score, in);
        }
        member = null;
        left--;
      }
      return left == 0;
    }
  }
}
