package io.baton.node.command.sort;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.data.Event;
import io.baton.store.Draft;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.list.ListValue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** SORT and SORT_RO. */
public final class SortCommands {
  private static final Event STORED = Event.list("sortstore");

  private final boolean clustered;

  public SortCommands(boolean clustered) {
    this.clustered = clustered;
  }

  public void addTo(Handlers handlers) {
    handlers.add("sort", call -> sort(call, true)).add("sort_ro", call -> sort(call, false));
  }

  private void sort(Call call, boolean mayStore) {
    SortOptions options =
        SortOptions.parse(call, mayStore, clustered && !call.database().isWhole());
    try (Sorter elements = new Sorter(call, options)) {
      long size = elements.sort() * options.gets().size();
      if (options.destination() == 0) {
        call.reply().array(size);
        forEachValue(call, elements, options, call.reply()::bulkOrNil);
      } else {
        store(call, elements, options);
        call.reply().integer(size);
      }
    }
  }

  /** The list is replicated as it is: ties and expired keys could make another server's differ. */
  private static void store(Call call, Sorter elements, SortOptions options) {
    Keyspace keyspace = call.database().keyspace();
    Key key = call.key(options.destination());
    try (Draft draft = new Draft(keyspace.store())) {
      try (ListValue list = ListValue.edit(draft.keyspace(), draft.key())) {
        forEachValue(
            call,
            elements,
            options,
            value ->
                list.insert(list.size(), value == null ? new Slice() : Slice.of(value.toArray())));
      }
      KeyWrites.replace(
          call,
          key,
          draft,
          STORED,
          () -> {
            ListValue stored = ListValue.of(requireNonNull(keyspace.find(key)));
            KeyWrites.replicateContents(
                call,
                key,
                "RPUSH",
                stored.size(),
                (effect, index) -> effect.add(stored.get(index)));
          });
    }
  }

  private static void forEachValue(
      Call call, Sorter elements, SortOptions options, Consumer<@Nullable Bytes> visitor) {
    elements.forEach(
        element -> {
          for (KeyPattern pattern : options.gets()) {
            visitor.accept(pattern.lookUp(call, element));
          }
        });
  }
}
