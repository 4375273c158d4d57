package io.baton.controller;

import io.baton.controller.model.State;
import io.baton.controller.plan.Planner;
import io.baton.controller.survey.Activity;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.Timeline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps a timeline of the cluster, and of each group. Every member does, on its event loop. */
final class Timelines {
  private final ControllerSession session;
  private final Planner observer;
  private final Supplier<State> state;
  private final Map<String, Timeline> byName = new HashMap<>();
  private final Set<String> reading = new HashSet<>();

  Timelines(ControllerSession session, Planner observer, Supplier<State> state) {
    this.session = session;
    this.observer = observer;
    this.state = state;
  }

  void tick() {
    Map<String, State> managed = state.get().managed();
    byName.keySet().retainAll(managed.keySet());
    managed.forEach(this::read);
    session.later(Timeline.INTERVAL_MILLIS, this::tick);
  }

  List<Timeline.Point> of(String name) {
    return byName.getOrDefault(name, new Timeline()).points();
  }

  private void read(String name, State own) {
    if (reading.add(name)) {
      Timeline timeline = byName.computeIfAbsent(name, _ -> new Timeline());
      var _ =
          observer
              .status(own)
              .thenCompose(status -> Activity.of(session, status))
              .exceptionally(_ -> List.of())
              .thenAccept(
                  nodes -> {
                    reading.remove(name);
                    timeline.add(session.clock().wallMillis(), nodes);
                  });
    }
  }
}
