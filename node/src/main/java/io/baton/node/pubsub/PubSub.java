package io.baton.node.pubsub;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.pubsub.Interests;
import io.baton.node.data.Audiences;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.RespWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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
      if (audiences(topic.kind()).add(topic, client)
          && interests != null
          && topic.kind() != Kind.SHARD_CHANNEL) {
        interests.add(topic.name(), topic.kind() == Kind.PATTERN);
      }
    }
  }

  /** This is the only place where a topic loses its last subscriber. */
  public void unsubscribe(Subscriber client, Topic topic) {
    if (client.subscriptions().remove(topic)) {
      client.countRemembered(-bytesFor(topic.name().length));
      if (audiences(topic.kind()).remove(topic, client)
          && interests != null
          && topic.kind() != Kind.SHARD_CHANNEL) {
        interests.remove(topic.name(), topic.kind() == Kind.PATTERN);
      }
    }
  }

  public void unsubscribeFromAll(Subscriber client) {
    for (Kind kind : Kind.values()) {
      client.subscriptions().of(kind).forEach(topic -> unsubscribe(client, topic));
    }
  }

  /** Ends the subscriptions to these slots' shard channels, so that clients seek the new owner. */
  public void dismiss(SlotSet slots) {
    for (Topic channel : List.copyOf(topics(Kind.SHARD_CHANNEL))) {
      if (slots.contains(KeySlot.of(channel.name()))) {
        for (Subscriber client : List.copyOf(audience(channel))) {
          unsubscribe(client, channel);
          client.push(client.subscriptions().receipt("unsubscribe", channel.kind(), channel));
        }
      }
    }
  }

  /** Gives a message to this node's subscribers only, and counts the copies. */
  public int deliver(Topic channel, byte[] message) {
    int copies = send(audience(channel), null, channel, message);
    if (channel.kind() == Kind.CHANNEL) {
      for (Topic pattern : topics(Kind.PATTERN)) {
        if (pattern.matches(channel)) {
          copies += send(audience(pattern), pattern, channel, message);
        }
      }
    }
    return copies;
  }

  private static int send(
      Set<Subscriber> audience, @Nullable Topic pattern, Topic channel, byte[] message) {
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
    audience.forEach(client -> client.push(push));
    return audience.size();
  }

  private Set<Subscriber> audience(Topic topic) {
    return audiences(topic.kind()).of(topic);
  }

  private Audiences<Topic, Subscriber> audiences(Kind kind) {
    return requireNonNull(audiences.get(kind));
  }
}
