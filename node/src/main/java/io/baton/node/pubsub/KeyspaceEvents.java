package io.baton.node.pubsub;

import static io.baton.node.config.Directives.NOTIFY_KEYSPACE_EVENTS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.config.EventSelection;
import io.baton.node.config.Settings;
import io.baton.node.data.Changes;
import io.baton.node.data.Event;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.Capability;
import io.baton.store.Key;
import io.baton.store.bytes.ByteSink;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Publishes what happens to keys, to this node's subscribers only. */
public final class KeyspaceEvents implements Changes.Observer {
  private final Settings settings;
  private final Changes changes;
  private final PubSub pubSub;

  private final Predicate<Subscriber> hears;

  /** A relay listens on all nodes of a cluster, and hears of each change from where it was made. */
  public KeyspaceEvents(
      Settings settings, Changes changes, PubSub pubSub, BooleanSupplier isReplica) {
    this.hears =
        client ->
            !(client.has(Capability.RELAY) && settings.isClustered() && isReplica.getAsBoolean());
    this.settings = settings;
    this.changes = changes;
    this.pubSub = pubSub;
  }

  /** Observes changes whenever the directive asks for any. */
  public void follow() {
    Runnable apply =
        () -> {
          changes.unsubscribe(this);
          if (!settings.get(NOTIFY_KEYSPACE_EVENTS).letters().isEmpty()) {
            changes.subscribe(this);
          }
        };
    apply.run();
    settings.onChange(NOTIFY_KEYSPACE_EVENTS, apply);
  }

  @Override
  public void changed(int database, Key key, Event event) {
    noticed(database, key, event);
  }

  @Override
  public void noticed(int database, Key key, Event event) {
    EventSelection selection = settings.get(NOTIFY_KEYSPACE_EVENTS);
    if (!selection.has(letter(event.category()))
        || (pubSub.topics(Kind.CHANNEL).isEmpty() && pubSub.topics(Kind.PATTERN).isEmpty())) {
      return;
    }
    byte[] keyName = key.toArray();
    byte[] eventName = event.name().getBytes(US_ASCII);
    if (selection.has('K')) {
      pubSub.deliver(channel("keyspace", database, keyName), eventName, hears);
    }
    if (selection.has('E')) {
      pubSub.deliver(channel("keyevent", database, eventName), keyName, hears);
    }
  }

  /** A flush has no event, and keys that move to another shard are not deleted. */
  @Override
  public void replaced(int database, SlotSet slots) {}

  private static Topic channel(String family, int database, byte[] subject) {
    ByteSink name = new ByteSink();
    name.put(("__" + family + "@" + database + "__:").getBytes(US_ASCII));
    name.put(subject);
    return new Topic(Kind.CHANNEL, name.toArray());
  }

  private static char letter(Event.Category category) {
    return switch (category) {
      case GENERIC -> 'g';
      case STRING -> '$';
      case LIST -> 'l';
      case SET -> 's';
      case HASH -> 'h';
      case SORTED_SET -> 'z';
      case STREAM -> 't';
      case EXPIRED -> 'x';
      case EVICTED -> 'e';
      case NEW_KEY -> 'n';
      case KEY_MISS -> 'm';
    };
  }
}
