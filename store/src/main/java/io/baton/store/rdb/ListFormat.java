package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.list.ListValue;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/**
 * A list is written as its length and its elements. The peers write nodes of listpacks instead, but
 * their number comes first, and to know it would take a pass over the whole list.
 */
final class ListFormat implements CollectionFormat {
  private static final int PLAIN = 1;
  private static final int ZIPLIST = 10;
  private static final int ZIPLIST_NODES = 14;
  private static final int MIXED_NODES = 18;

  // What a mixed node says that it holds.
  private static final int NODE_ELEMENT = 1;
  private static final int NODE_LISTPACK = 2;

  private static final PlainElements<ListValue> ELEMENTS =
      new PlainElements<>(
          /* named= */ false,
          /* valued= */ true,
          /* numbered= */ false,
          (list, run, _) -> list.appendAll(run));

  private enum Content {
    ELEMENT,
    ZIPLIST,
    LISTPACK
  }

  @Override
  public int rdbType(Entry entry) {
    return PLAIN;
  }

  @Override
  public Writer writer(Entry entry) {
    return partWriter(entry).counted();
  }

  @Override
  public @Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    return switch (rdbType) {
      case PLAIN, ZIPLIST, ZIPLIST_NODES, MIXED_NODES -> new ListLoader(rdbType);
      default -> null;
    };
  }

  @Override
  public RankWriter partWriter(Entry entry) {
    ListValue list = ListValue.of(entry);
    return new RankWriter(list.size(), (out, index) -> Rdb.putString(out, list.get(index)));
  }

  @Override
  public void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    try (ListValue list = ListValue.edit(keyspace, key)) {
      ELEMENTS.applyPart(in, list);
    }
  }

  private static final class ListLoader implements Loader {
    private final int type;
    private final StringReader strings = new StringReader();
    private final ValueReader elements = new ValueReader();
    private long stringsLeft;
    private @Nullable Content content;

    ListLoader(int type) {
      this.type = type;
      stringsLeft = type == ZIPLIST ? 1 : -1;
    }

    @Override
    public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
      if (stringsLeft < 0) {
        stringsLeft = in.readCount();
      } else if (content == null) {
        if (type == PLAIN) {
          stringsLeft -= ELEMENTS.load(in, stringsLeft, () -> ListValue.edit(keyspace, key));
        }
        content = nextContent(in);
      } else {
        Bytes string = content == Content.ELEMENT ? elements.advance(in) : strings.advance(in);
        if (string == null) {
          return false;
        }
        try (ListValue list = ListValue.edit(keyspace, key)) {
          switch (content) {
            case ELEMENT -> list.insert(list.size(), string);
            case ZIPLIST -> appendAll(list, new ZiplistReader((Slice) string, in));
            case LISTPACK -> appendAll(list, new ListpackReader((Slice) string, in));
          }
        }
        content = null;
        stringsLeft--;
      }
      return stringsLeft == 0;
    }

    private Content nextContent(RdbInput in) throws RdbException {
      if (type != MIXED_NODES) {
        return type == PLAIN ? Content.ELEMENT : Content.ZIPLIST;
      }
      long kind = in.readLength();
      if (kind != NODE_ELEMENT && kind != NODE_LISTPACK) {
        throw in.error("unknown kind of list node " + kind);
      }
      return kind == NODE_ELEMENT ? Content.ELEMENT : Content.LISTPACK;
    }

    private static void appendAll(ListValue list, ItemReader items) throws RdbException {
      while (items.hasNext()) {
        list.insert(list.size(), items.next());
      }
    }
  }
}
