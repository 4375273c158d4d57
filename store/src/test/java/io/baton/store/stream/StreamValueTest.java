package io.baton.store.stream;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.reclaimAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Entry;
import io.baton.store.FrozenSlot;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.Crc64;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.PieceWriter;
import io.baton.store.rdb.RdbException;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamModel.Delivered;
import io.baton.store.stream.StreamModel.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamValueTest {
  private static final Key KEY = key("key", 0);
  private static final Key OTHER = key("other", 0);
  private static final int STEPS = 8000;
  private static final List<String> NAMES = List.of("", "a", "ab", "7", "\377", "n".repeat(5000));

  private record Frozen(FrozenSlot slot, List<Object> state) {}

  @AutoClose private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(1);
  private final Random random = new Random(1);
  private StreamModel model = new StreamModel();

  /** The sooner the key is deleted, the more often the stream is packed. */
  @ParameterizedTest
  @CsvSource({"30, 100", "500, 3", "500, 0", "8000, 100"})
  void followsItsModelAndLeaksNothing(int lifetime, int nodeEntries) throws RdbException {
    store.setThreshold(Threshold.STREAM_NODE_ENTRIES, nodeEntries);
    List<Frozen> views = new ArrayList<>();
    for (int step = 1; step < STEPS; step++) {
      changeWithLittleMemory(step % lifetime > lifetime / 2);
      if (random.nextInt(300) == 0) {
        views.add(new Frozen(keyspace.freeze(0), model.state()));
      } else if (random.nextInt(600) < views.size()) {
        moveAndCheck(views.remove(random.nextInt(views.size())));
      } else if (random.nextInt(700) == 0) {
        replaceByCopy(random.nextBoolean());
      } else if (step % lifetime == 0) {
        assertHolds(keyspace, model.state());
        keyspace.delete(KEY);
        model = new StreamModel();
      }
      store.reclaim();
    }
    for (Frozen view : views) {
      moveAndCheck(view);
    }
    assertHolds(keyspace, model.state());
    reclaimAll(store);
    assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(0));
    keyspace.clear();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void aDamagedPayloadIsRefusedOrGivesASoundStream() {
    for (int step = 0; step < 200; step++) {
      changeWithLittleMemory(true);
    }
    byte[] sound = Dump.serialize(keyspace.find(KEY));
    int refused = 0;
    for (int round = 0; round < 200; round++) {
      byte[] payload = sound.clone();
      int end = payload.length - Long.BYTES;
      payload[random.nextInt(end)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      Crc64 crc = new Crc64();
      crc.update(payload, 0, end);
      for (int i = 0; i < Long.BYTES; i++) {
        payload[end + i] = (byte) (crc.value() >>> (Byte.SIZE * i));
      }
      try {
        Dump.restore(Slice.of(payload), keyspace, OTHER, Keyspace.NO_DEADLINE);
        StreamModel restored = StreamModel.of(keyspace.find(OTHER));
        assertThat(restored.entries.tailMap(restored.lastId, false)).isEmpty();
      } catch (RdbException _) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
    keyspace.clear();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void manyPendingEntriesAreMovedAndFreedInSmallSteps() throws RdbException {
    try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
      Group group = stream.groups().create(bytes("group"), StreamId.ZERO, 0);
      Consumer owner = stream.groups().consumers(group).create(bytes("owner"), 1, 2);
      for (int i = 1; i <= 20_000; i++) {
        stream.groups().pending(group).put(new Pending(new StreamId(i, 0), owner.number(), 3, 4));
      }
    }
    Frozen view = new Frozen(keyspace.freeze(0), StreamModel.of(keyspace.find(KEY)).state());
    assertThat(moveAndCheck(view)).isLessThan(10_000);
    reclaimAll(store);
    long used = store.usedBytes();
    try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
      stream.groups().destroy(stream.groups().at(0));
    }
    assertThat(store.usedBytes()).isGreaterThan(used / 2);
    reclaimAll(store);
    assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(0)).isLessThan(1000);
  }

  private void changeWithLittleMemory(boolean withGroups) {
    boolean starved = random.nextInt(8) == 0;
    store.allocator().limitTo(starved ? store.usedBytes() + random.nextInt(2000) : Long.MAX_VALUE);
    try (StreamValue stream = StreamValue.edit(keyspace, KEY)) {
      if (withGroups && random.nextInt(3) > 0) {
        changeGroup(stream.groups(), anyName());
      } else {
        changeEntries(stream);
      }
    } catch (StoreFullException _) {
      assertThat(starved).isTrue();
    }
    store.allocator().limitTo(Long.MAX_VALUE);
  }

  private void changeEntries(StreamValue stream) {
    int choice = random.nextInt(20);
    if (choice < 3) {
      StreamId id = choice == 0 ? model.lastId : anyId();
      boolean deleted = stream.delete(id);
      assertThat(deleted).isEqualTo(model.entries.remove(id) != null);
      model.maxDeletedId = deleted ? model.maxDeletedId.max(id) : model.maxDeletedId;
    } else if (choice == 3) {
      int count = Math.min(random.nextInt(random.nextInt(40) == 0 ? 300 : 3), model.entries.size());
      StreamEntries entries = stream.entries();
      assertThat(stream.inWholeNodes(count)).isEqualTo(entries.startOfNode(entries.nodeAt(count)));
      stream.trim(count);
      IntStream.range(0, count).forEach(_ -> model.entries.pollFirstEntry());
    } else {
      StreamId id =
          random.nextBoolean()
              ? model.lastId.next()
              : new StreamId(model.lastId.millis() + 1 + (anyNumber() >>> 16), anyNumber());
      List<String> strings = new ArrayList<>(List.of("name", anyValue()));
      if (random.nextInt(4) == 0) {
        strings.addAll(List.of(anyValue(), anyValue()));
      }
      stream.append(id, strings.size() / 2, index -> bytes(strings.get(index)));
      model.entries.put(id, strings);
      model.lastId = id;
      model.entriesAdded++;
    }
    assertThat(stream.size()).isEqualTo(model.entries.size());
  }

  private void changeGroup(StreamGroups groups, String name) {
    Group group = groups.find(bytes(name));
    Team team = model.groups.get(name);
    assertThat(group == null).isEqualTo(team == null);
    StreamId id = anyId();
    long read = anyNumber();
    if (group == null) {
      groups.create(bytes(name), id, read);
      model.groups.put(name, new Team(id, read, new TreeMap<>(), new TreeMap<>()));
    } else if (random.nextInt(400) == 0) {
      groups.destroy(group);
      model.groups.remove(name);
    } else if (random.nextInt(20) == 0) {
      groups.move(group, id, read);
      model.groups.put(name, team.at(id, read));
    } else if (random.nextInt(5) == 0) {
      assertThat(groups.pending(group).remove(id)).isEqualTo(team.pending().remove(id) != null);
    } else {
      changeConsumer(groups, group, team, anyName());
    }
  }

  private void changeConsumer(StreamGroups groups, Group group, Team team, String name) {
    StreamConsumers consumers = groups.consumers(group);
    Consumer consumer = consumers.find(bytes(name));
    long first = anyNumber();
    long second = anyNumber();
    if (consumer == null) {
      consumers.create(bytes(name), first, second);
      assertThat(team.consumers().put(name, List.of(first, second))).isNull();
    } else if (random.nextInt(100) == 0) {
      long left = team.pending().size() - consumers.delete(consumer);
      team.consumers().remove(name);
      team.pending().values().removeIf(entry -> entry.owner().equals(name));
      assertThat(left).isEqualTo(team.pending().size());
    } else if (random.nextInt(10) == 0) {
      consumers.setTimes(consumer, first, second);
      team.consumers().put(name, List.of(first, second));
    } else {
      StreamId id = anyId();
      groups.pending(group).put(new Pending(id, consumer.number(), first, second));
      team.pending().put(id, new Delivered(name, first, second));
    }
  }

  private StreamId anyId() {
    long millis = Long.remainderUnsigned(random.nextLong(), model.lastId.millis() + 1);
    StreamId found = model.entries.ceilingKey(new StreamId(millis, 0));
    return found == null || random.nextInt(10) == 0 ? new StreamId(millis, 1) : found;
  }

  private long anyNumber() {
    return random.nextLong() >>> random.nextInt(Long.SIZE);
  }

  private String anyName() {
    return NAMES.get(random.nextInt(NAMES.size()));
  }

  private String anyValue() {
    return random.nextBoolean()
        ? Long.toString(random.nextLong() >> random.nextInt(Long.SIZE))
        : randomText(random, random.nextInt(random.nextInt(200) == 0 ? 20_000 : 40));
  }

  private void replaceByCopy(boolean throughDump) throws RdbException {
    Entry entry = keyspace.find(KEY);
    if (entry != null && throughDump) {
      byte[] payload = Dump.serialize(entry);
      Dump.restore(Slice.of(payload), keyspace, OTHER, Keyspace.NO_DEADLINE);
    } else {
      keyspace.copy(KEY, keyspace, OTHER);
    }
    keyspace.rename(OTHER, keyspace, KEY);
    assertHolds(keyspace, model.state());
  }

  /** Returns the size of the largest step. */
  private int moveAndCheck(Frozen view) throws RdbException {
    Keyspace target = store.newKeyspace(1);
    PieceWriter writer = new PieceWriter();
    PieceReader reader = new PieceReader((_, _, _) -> 0);
    ByteSink pieces = new ByteSink();
    int largest = 0;
    for (boolean done = false; !done; pieces.clear()) {
      done = writer.step(view.slot(), pieces, 2000);
      reader.apply(new Slice().set(pieces.array(), 0, pieces.size()), target);
      largest = Math.max(largest, pieces.size());
    }
    view.slot().close();
    assertHolds(target, view.state());
    target.clear();
    return largest;
  }

  private static void assertHolds(Keyspace holder, List<Object> state) {
    assertThat(StreamModel.of(holder.find(KEY)).state().equals(state)).isTrue();
  }
}
