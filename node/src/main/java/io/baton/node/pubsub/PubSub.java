package io.baton.node.pubsub;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.pubsub.Interests;
import io.baton.node.data.Audiences;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which of this node's clients listen to which topics. */
public final class PubSub {
  private final Map<Kind, Audiences<Topic, Subscriber>> audiences = new EnumMap<>(Kind.class);

  private @Nullable Interests interests;

  public PubSub() {
    for (Kind kind : Kind.values()) {
      audiences.put(kind, new Audiences<>());
    }
  }

  /** What one subscription takes. */
  public static long bytesFor(int nameLength) {
    return Audiences.ENTRY_BYTES + (long) nameLength;
  }

  /** Has the cluster bus hear of topics from now on. */
  public void reportTo(Interests busInterests) {
    interests = busInterests;
  }

  /** A live view of the topics that have a subscriber. */
  public Set<Topic> topics(Kind kind) {
    return audiences(kind).subjects();
  }

  public int subscriberCount(Topic topic) {
    return audience(topic).size();
  }

  /** This is the only place where a topic gets its first subscriber. */
  public void subscribe(Subscriber client, Topic topic) {
    if (client.subscriptions().add(topic)) {
      client.countRemembered(bytesFor(topic.name().length));
      boolean first = audiences(topic.kind()).add(topic, client);
      if (interests != null && concernsBus(client, topic, first)) {
        interests.add(topic.name(), topic.kind() == Kind.PATTERN);
      }
    }
  }

  /** This is the only place where a topic loses its last subscriber. */
  public void unsubscribe(Subscriber client, Topic topic) {
    if (client.subscriptions().remove(topic)) {
      client.countRemembered(-bytesFor(topic.name().length));
      boolean last = audiences(topic.kind()).remove(topic, client);
      if (interests != null && concernsBus(client, topic, last)) {
        interests.remove(topic.name(), topic.kind() == Kind.PATTERN);
      }
    }
  }

  public void unsubscribeFromAll(Subscriber client) {
    for (Kind kind : Kind.values()) {
      client.subscriptions().of(kind).forEach(topic -> unsubscribe(client, topic));
    }
  }

  /**
   * Ends the subscriptions to these slots' shard channels, so that clients seek the new owner. A
   * relay keeps those whose messages the new owner sends here, so that it misses none meanwhile.
   */
  public void dismiss(SlotSet slots, IntPredicate stillArrive) {
    for (Topic channel : List.copyOf(topics(Kind.SHARD_CHANNEL))) {
      int slot = KeySlot.of(channel.name());
      if (slots.contains(slot)) {
        for (Subscriber client : List.copyOf(audience(channel))) {
          if (!client.has(Capability.RELAY) || !stillArrive.test(slot)) {
            unsubscribe(client, channel);
            client.push(client.subscriptions().receipt("unsubscribe", channel.kind(), channel));
          }
        }
      }
    }
  }

  /** Gives a message to this node's subscribers only, and counts the copies. */
  public int deliver(Topic channel, byte[] message) {
    return deliver(channel, message, _ -> true);
  }

  /** The same, to some of them. */
  int deliver(Topic channel, byte[] message, Predicate<Subscriber> gets) {
    int copies = send(audience(channel), gets, null, channel, message);
    if (channel.kind() == Kind.CHANNEL) {
      for (Topic pattern : topics(Kind.PATTERN)) {
        if (pattern.matches(channel)) {
          copies += send(audience(pattern), gets, pattern, channel, message);
        }
      }
    }
    return copies;
  }

  /** The bus counts each relay of a shard channel, and the other topics once. */
  private static boolean concernsBus(Subscriber client, Topic topic, boolean alone) {
    return topic.kind() == Kind.SHARD_CHANNEL ? client.has(Capability.RELAY) : alone;
  }

  private static int send(
      Set<Subscriber> audience,
      Predicate<Subscriber> gets,
      @Nullable Topic pattern,
      Topic channel,
      byte[] message) {
    if (audience.isEmpty()) {
      return 0;
    }
    byte[] word = (pattern == null ? channel : pattern).kind().messageWord();
    Consumer<RespWriter> push =
        out -> {
          out.push(pattern == null ? 3 : 4);
          out.bulk(word);
          if (pattern != null) {
            out.bulk(pattern.name());
          }
          out.bulk(channel.name());
          out.bulk(message);
        };
    for (Subscriber client : audience) {
      if (gets.test(client)) {
        client.push(push);
      }
    }
    return audience.size();
  }

  private Set<Subscriber> audience(Topic topic) {
    return audiences(topic.kind()).of(topic);
  }

  private Audiences<Topic, Subscriber> audiences(Kind kind) {
    return requireNonNull(audiences.get(kind));
  }
}
