package io.baton.node.data;

import io.baton.protocol.SlotSet;
import io.baton.store.Entry;
import io.baton.store.Key;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Tells those who care about particular keys what became of them. Where {@link Propagation} says
 * how to repeat a write elsewhere, this says what it touched; replayed writes are told here too.
 */
public final class Changes {
  private Observer[] observers = {};
  private long withFieldDeadlines;
  private Function<Entry, Event> causeOfUnlink = _ -> Event.DEL;

  /** Hears of changes in mid-command, so it must not look keys up or change them. */
  public interface Observer {
    void changed(int database, Key key, Event event);

    /** An event that is no change by itself: a read found nothing, or a write adds the key. */
    default void noticed(int database, Key key, Event event) {}

    /** The key may have something for a blocked client, after a change that has no event. */
    default void readied(int database, Key key) {}

    /** These slots were flushed, swapped, reloaded or released, with no word about each key. */
    void replaced(int database, SlotSet slots);
  }

  /** Every write pays for each observer, so one subscribes only while it has something to do. */
  public void subscribe(Observer observer) {
    observers = Arrays.copyOf(observers, observers.length + 1);
    observers[observers.length - 1] = observer;
  }

  public void unsubscribe(Observer observer) {
    observers =
        Arrays.stream(observers).filter(other -> !other.equals(observer)).toArray(Observer[]::new);
  }

  /**
   * Says what an UNLINK in the primary's stream is reported as, given the entry that it removes.
   */
  public void nameUnlinksWith(Function<Entry, Event> cause) {
    causeOfUnlink = cause;
  }

  Event causeOfUnlink(Entry entry) {
    return causeOfUnlink.apply(entry);
  }

  /** How many changes have left a hash field with a deadline in their database. */
  public long withFieldDeadlines() {
    return withFieldDeadlines;
  }

  void countWithFieldDeadlines() {
    withFieldDeadlines++;
  }

  void changed(int database, Key key, Event event) {
    for (Observer observer : observers) {
      observer.changed(database, key, event);
    }
  }

  void noticed(int database, Key key, Event event) {
    for (Observer observer : observers) {
      observer.noticed(database, key, event);
    }
  }

  void readied(int database, Key key) {
    for (Observer observer : observers) {
      observer.readied(database, key);
    }
  }

  void replaced(int database, SlotSet slots) {
    for (Observer observer : observers) {
      observer.replaced(database, slots);
    }
  }
}
