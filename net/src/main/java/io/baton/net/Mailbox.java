package io.baton.net;

import java.util.ArrayList;
import java.util.List;

/** Passes tasks from one loop to another, in order. Those of one turn wake the other loop once. */
final class Mailbox {
  private final EventLoop from;
  private final EventLoop to;
  private final Runnable deliver = this::deliver;
  private List<Runnable> tasks = new ArrayList<>();

  Mailbox(EventLoop from, EventLoop to) {
    this.from = from;
    this.to = to;
  }

  void post(Runnable task) {
    if (tasks.isEmpty()) {
      from.endOfTurn(deliver);
    }
    tasks.add(task);
  }

  void deliver() {
    List<Runnable> delivered = tasks;
    if (!delivered.isEmpty()) {
      tasks = new ArrayList<>(delivered.size());
      to.execute(() -> delivered.forEach(Runnable::run));
    }
  }
}
