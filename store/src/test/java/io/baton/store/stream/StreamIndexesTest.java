package io.baton.store.stream;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.RdbException;
import io.baton.store.stream.IdempotentIds.Limits;
import io.baton.store.stream.IdempotentIds.Memo;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The indexes that are never saved agree with what they index, also after a reload. */
class StreamIndexesTest {
  private static final Key KEY = key("key", 0);
  private static final List<String> NAMES = List.of("a", "ab", "b", "\377", "n".repeat(3000));

  @AutoClose private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(1);
  private final Random random = new Random(1);

  private record Known(String producer, String id, long millis) {
    Memo memo() {
      return new Memo(bytes(producer), bytes(id), new StreamId(millis, 0));
    }

    static @Nullable Known of(@Nullable Memo memo) {
      return memo == null
          ? null
          : new Known(text(memo.producer()), text(memo.idempotentId()), memo.entry().millis());
    }
  }

  @Test
  void pendingEntriesAreOrderedByTime() throws RdbException {
    for (int step = 0; step < 3000; step++) {
      try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
        StreamGroups groups = stream.groups();
        Slice name = bytes(random.nextBoolean() ? "g" : "h");
        groups.create(name, StreamId.ZERO, 0);
        Group group = groups.find(name);
        Slice owner = bytes(anyName());
        Consumer consumer = groups.consumers(group).find(owner);
        PendingEntries pending = groups.pending(group);
        StreamId id = new StreamId(random.nextInt(200), 0);
        if (consumer == null) {
          groups.consumers(group).create(owner, 0, 0);
        } else if (random.nextInt(100) == 0) {
          groups.consumers(group).delete(consumer);
        } else if (random.nextInt(4) == 0) {
          pending.remove(id);
        } else {
          pending.put(new Pending(id, consumer.number(), random.nextInt(300), step));
        }
        if (random.nextInt(30) == 0) {
          assertThat(entries(pending.byTime()).toList())
              .isEqualTo(
                  entries(pending.all())
                      .sorted(Comparator.comparingLong(Pending::deliveryTime))
                      .toList());
        }
      }
      reloadNowAndThen();
    }
    assertNothingLeaks();
  }

  @Test
  void idempotentIdsAreFoundByNameByProducerAndByAge() throws RdbException {
    try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
      IdempotentIds ids = stream.groups().resetIdempotentIds(new Limits(7, 8));
      ids.replay(bytes("junk"));
    }
    List<Known> model = new ArrayList<>();
    for (int step = 1; step < 2000; step++) {
      try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
        IdempotentIds ids = stream.groups().idempotentIds();
        Known fresh = new Known(anyName(), anyName(), step);
        List<Known> ofProducer =
            model.stream().filter(each -> each.producer.equals(fresh.producer)).toList();
        Known old =
            ofProducer.stream().filter(each -> each.id.equals(fresh.id)).findAny().orElse(null);
        long from = Math.max(0, step - random.nextInt(40));
        List<Known> recent = model.stream().filter(each -> each.millis >= from).toList();

        assertThat(Known.of(ids.find(bytes(fresh.producer), bytes(fresh.id)))).isEqualTo(old);
        assertThat(ids.countOf(bytes(fresh.producer))).isEqualTo(ofProducer.size());
        assertThat(Known.of(ids.oldestOf(bytes(fresh.producer))))
            .isEqualTo(ofProducer.stream().findFirst().orElse(null));
        assertThat(Known.of(ids.oldest())).isEqualTo(model.stream().findFirst().orElse(null));
        assertThat(ids.countFrom(new StreamId(from, 0))).isEqualTo(recent.size());
        assertThat(ids.producersFrom(new StreamId(from, 0)))
            .isEqualTo(recent.stream().map(Known::producer).distinct().count());
        assertThat(ids.limits()).isEqualTo(new Limits(7, 8));

        if (old == null) {
          ids.add(fresh.memo());
          model.add(fresh);
        } else {
          ids.remove(old.memo());
          model.remove(old);
        }
      }
      reloadNowAndThen();
    }
    assertNothingLeaks();
  }

  private String anyName() {
    return NAMES.get(random.nextInt(NAMES.size()));
  }

  private static Stream<Pending> entries(PendingEntries.Run run) {
    return LongStream.range(0, run.size()).mapToObj(run::get);
  }

  private void reloadNowAndThen() throws RdbException {
    if (random.nextInt(300) == 0) {
      Dump.restore(
          Slice.of(Dump.serialize(keyspace.find(KEY))), keyspace, KEY, Keyspace.NO_DEADLINE);
    }
  }

  private void assertNothingLeaks() {
    keyspace.clear();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }
}
