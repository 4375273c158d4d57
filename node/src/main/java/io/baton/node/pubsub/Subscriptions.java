package io.baton.node.pubsub;

import io.baton.node.pubsub.Topic.Kind;
import io.baton.protocol.resp.RespWriter;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's topics. {@link PubSub} changes them. */
public final class Subscriptions {
  private final Map<Kind, Set<Topic>> topics = new EnumMap<>(Kind.class);
  private int size;

  public int size() {
    return size;
  }

  public int count(Kind kind) {
    return topics.getOrDefault(kind, Set.of()).size();
  }

  public List<Topic> of(Kind kind) {
    return List.copyOf(topics.getOrDefault(kind, Set.of()));
  }

  /** Tells of a change just made. Shard channels are counted apart from the other two kinds. */
  public Consumer<RespWriter> receipt(String action, Kind kind, @Nullable Topic topic) {
    int shardChannels = count(Kind.SHARD_CHANNEL);
    int count = kind == Kind.SHARD_CHANNEL ? shardChannels : size - shardChannels;
    return out -> {
      out.push(3);
      out.bulk(kind.word(action));
      if (topic == null) {
        out.nil();
      } else {
        out.bulk(topic.name());
      }
      out.integer(count);
    };
  }

  boolean add(Topic topic) {
    boolean added = topics.computeIfAbsent(topic.kind(), _ -> new LinkedHashSet<>()).add(topic);
    size += added ? 1 : 0;
    return added;
  }

  boolean remove(Topic topic) {
    Set<Topic> ofKind = topics.get(topic.kind());
    boolean removed = ofKind != null && ofKind.remove(topic);
    size -= removed ? 1 : 0;
    return removed;
  }
}
