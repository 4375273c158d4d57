package io.baton.store.stream;

import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Entry;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamEntries.Fields;
import io.baton.store.stream.StreamGroups.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A stream in plain Java collections, which can also be read from a stored one. */
final class StreamModel {
  record Delivered(String owner, long time, long count) {}

  record Team(
      StreamId lastId,
      long entriesRead,
      TreeMap<String, List<Long>> consumers,
      TreeMap<StreamId, Delivered> pending) {
    Team at(StreamId id, long read) {
      return new Team(id, read, new TreeMap<>(consumers), new TreeMap<>(pending));
    }
  }

  final TreeMap<StreamId, List<String>> entries = new TreeMap<>();
  final TreeMap<String, Team> groups = new TreeMap<>();
  StreamId lastId = StreamId.ZERO;
  StreamId maxDeletedId = StreamId.ZERO;
  long entriesAdded;

  static StreamModel of(Entry entry) {
    StreamModel model = new StreamModel();
    if (entry != null) {
      StreamValue stream = StreamValue.of(entry);
      model.lastId = stream.lastId();
      model.maxDeletedId = stream.maxDeletedId();
      model.entriesAdded = stream.entriesAdded();
      model.readEntries(stream.entries());
      for (int i = 0; i < stream.groups().count(); i++) {
        model.readGroup(stream.groups(), stream.groups().at(i));
      }
    }
    return model;
  }

  /** A copy of everything, which equals that of an equal stream. */
  List<Object> state() {
    List<Object> state = new ArrayList<>(List.of(lastId, maxDeletedId, entriesAdded));
    state.add(new TreeMap<>(entries));
    groups.forEach(
        (name, team) -> state.add(List.of(name, team.at(team.lastId(), team.entriesRead()))));
    return state;
  }

  private void readEntries(StreamEntries stored) {
    for (long rank = 0; rank < stored.size(); rank++) {
      List<String> strings = new ArrayList<>();
      Fields fields = stored.fieldsAt(rank);
      for (int i = 0; i < fields.count(); i++) {
        strings.addAll(List.of(text(fields.nextName()), text(fields.nextValue())));
      }
      assertThat(entries.put(stored.idAt(rank), strings)).isNull();
    }
    for (long node = 0; node < stored.nodeCount(); node++) {
      assertThat(stored.startOfNode(node)).isLessThan(stored.startOfNode(node + 1));
    }
  }

  private void readGroup(StreamGroups stored, Group group) {
    Team team = new Team(group.lastId(), group.entriesRead(), new TreeMap<>(), new TreeMap<>());
    groups.put(text(group.name()), team);
    for (Consumer consumer : stored.consumers(group).all()) {
      team.consumers()
          .put(text(consumer.name()), List.of(consumer.seenTime(), consumer.activeTime()));
      PendingEntries.Run owned = stored.pending(group).allOf(consumer);
      for (long i = 0; i < owned.size(); i++) {
        Pending entry = owned.get(i);
        String owner = text(stored.consumers(group).nameOf(entry.owner()));
        assertThat(owner).isEqualTo(text(consumer.name()));
        team.pending()
            .put(entry.id(), new Delivered(owner, entry.deliveryTime(), entry.deliveries()));
      }
    }
    assertThat(stored.pending(group).all().size()).isEqualTo(team.pending().size());
  }
}
