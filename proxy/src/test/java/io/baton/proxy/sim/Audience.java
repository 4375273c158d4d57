package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.Simulation;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.Machine;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A subscriber of each kind, and a publisher of numbered messages for it. */
final class Audience {
  private final Simulation sim;
  private final ClientMachine app;
  private final Machine front;
  private final List<Listener> listeners = new ArrayList<>();
  private boolean running = true;
  private int busy;

  Audience(Simulation sim, ClientMachine app, Machine front, Machine publishersFront) {
    this.sim = sim;
    this.app = app;
    this.front = publishersFront;
    listeners.add(new Listener(front, 0, "SUBSCRIBE news", "PUBLISH news %s"));
    listeners.add(new Listener(front, 3, "SUBSCRIBE results", "PUBLISH results %s"));
    listeners.add(new Listener(front, 0, "SSUBSCRIBE b", "SPUBLISH b %s"));
    listeners.add(new Listener(front, 0, "SUBSCRIBE __keyevent@0__:set", "SET {c}%s 1"));
  }

  void finish() {
    running = false;
    sim.runUntil("the publishers have their replies", () -> busy == 0);
  }

  /**
   * @param mayBeClosed whether there was a fault
   * @param nodesWereApart whether it may have lost or delayed a message from one node to another
   */
  void check(boolean mayBeClosed, boolean nodesWereApart) {
    for (Listener listener : listeners) {
      List<String> numbers =
          listener.heard.stream().map(message -> message.replaceAll(".*\\D(\\d+)]", "$1")).toList();

      assertThat(listener.subscriber.isOpen() || mayBeClosed)
          .as("the subscriber to %s is open", listener.publish)
          .isTrue();
      if (nodesWereApart) {
        continue;
      }
      Set<String> distinct = new HashSet<>();
      assertThat(numbers.stream().filter(number -> !distinct.add(number)))
          .as("what came twice of %s", listener.publish)
          .isEmpty();
      if (listener.subscriber.isOpen()) {
        assertThat(listener.published).as(listener.publish).isNotEmpty();
        assertThat(listener.published.stream().filter(number -> !distinct.contains(number)))
            .as("what was missed of %s", listener.publish)
            .isEmpty();
      }
    }
  }

  private final class Listener {
    private final SimClient subscriber;
    private final List<String> heard;
    private final String publish;
    private final List<String> published = new ArrayList<>();
    private SimClient publisher = app.connect(front);
    private int serial;

    Listener(Machine subscribersFront, int database, String subscribe, String publish) {
      this.publish = publish;
      subscriber = app.connect(subscribersFront);
      subscriber.send("SELECT", database).success();
      heard = subscriber.listen();
      subscriber.send(subscribe).success();
      busy++;
      next();
    }

    private void next() {
      if (!running) {
        busy--;
        return;
      }
      publisher = publisher.isOpen() ? publisher : app.connect(front);
      String number = Integer.toString(serial++);
      Answer answer = publisher.send(publish.formatted(number));
      answer.whenDone(
          () -> {
            if (answer.text().matches("OK|\\d+")) {
              published.add(number);
            }
            sim.afterMicros(sim.random().nextInt(1, 20_000), this::next);
          });
    }
  }
}
