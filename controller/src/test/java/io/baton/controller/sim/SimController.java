package io.baton.controller.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.controller.job.Chronicler;
import io.baton.controller.job.Coordinator;
import io.baton.controller.job.Coordinators;
import io.baton.controller.job.Journal;
import io.baton.controller.model.Entry;
import io.baton.controller.model.Json;
import io.baton.controller.model.State;
import io.baton.controller.survey.ControllerSession;
import io.baton.runtime.FaultPoint;
import io.baton.runtime.FaultPoints;
import io.baton.simulator.Machine;
import io.baton.simulator.SimLog;
import io.baton.simulator.SimProcess;
import io.baton.simulator.Timeline;
import io.baton.simulator.World;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A machine that runs the production controller over a log of its own. To its jobs, a restart here
 * is the same as another member becoming the leader.
 */
public final class SimController extends Machine {
  /** Just before and after an entry becomes durable. */
  public enum JournalPoint implements FaultPoint {
    APPENDING,
    APPENDED
  }

  private static final long MAX_APPEND_NANOS = 2 * Timeline.MILLISECOND;

  /** As JSON, so that every entry has been through its stored form. */
  private final List<byte[]> durable;

  private final List<Consumer<String>> logReaders = new ArrayList<>();
  private @Nullable Life life;
  private boolean deposed;
  private boolean chronicles;

  /** Adds a machine, and starts a controller on it. */
  public SimController(World world, String name) {
    this(world, name, List.of());
  }

  private SimController(World world, String name, List<byte[]> log) {
    super(name, world);
    durable = new ArrayList<>(log);
    start();
  }

  /** Elects another member. This one does not notice, but can add nothing more to the log. */
  public SimController depose(World world, String successor) {
    note("is deposed");
    deposed = true;
    return new SimController(world, successor, durable);
  }

  public void start() {
    note("starts");
    startProcess();
    process().runNow(() -> life = new Life());
  }

  public void crash() {
    note("crashes");
    endProcess(true);
    life = null;
  }

  public void pause() {
    note("is paused");
    process().setPaused(true);
  }

  public void resume() {
    note("resumes");
    process().setPaused(false);
  }

  public boolean isUp() {
    return life != null;
  }

  /** From now on, and after each restart, it records events as a real controller does. */
  public void chronicle() {
    chronicles = true;
    process().runNow(requireNonNull(life)::chronicle);
  }

  /** Shows a reader every later line, under the rules of {@code Moment.then}. */
  public void readLog(Consumer<String> reader) {
    logReaders.add(reader);
  }

  public State state() {
    return requireNonNull(life).state;
  }

  /** All that it has stored, as text. */
  public String storedText() {
    return durable.stream()
        .map(entry -> new String(entry, UTF_8))
        .collect(Collectors.joining("\n"));
  }

  /** Runs the simulation until the coordinator has answered, and throws its refusal. */
  public <T> T ask(Function<Coordinator, CompletableFuture<T>> question) {
    return askAll(all -> question.apply(all.of(State.UNNAMED)));
  }

  public <T> T askAll(Function<Coordinators, CompletableFuture<T>> question) {
    Coordinators coordinator = requireNonNull(life).coordinators;
    var asked = new CompletableFuture<Coordinators>();
    CompletableFuture<T> answer = asked.thenCompose(question);
    process().runNow(() -> asked.complete(coordinator));
    timeline.runUntil("the controller answers", answer::isDone);
    if (answer.isCompletedExceptionally() && answer.exceptionNow() instanceof RuntimeException e) {
      throw e;
    }
    return answer.resultNow();
  }

  private final class Life implements Journal, FaultPoints {
    private final SimProcess process = process();
    private final Coordinators coordinators;
    private State state = State.EMPTY;
    private long lastAppendNanos;

    Life() {
      durable.forEach(this::apply);
      coordinators = new Coordinators(_ -> newSession(), this);
      if (chronicles) {
        chronicle();
      }
    }

    void chronicle() {
      new Chronicler(newSession(), this).start();
    }

    private ControllerSession newSession() {
      return new ControllerSession(
          clock(),
          process,
          SimController.this::dial,
          timeline.random().split(),
          new SimLog(this::log),
          this);
    }

    @Override
    public State state() {
      return state;
    }

    @Override
    public CompletableFuture<State> append(Entry entry) {
      var appended = new CompletableFuture<State>();
      String kind = entry.getClass().getSimpleName();
      log("Appending " + kind);
      reached(JournalPoint.APPENDING);
      lastAppendNanos =
          Math.max(
              lastAppendNanos, timeline.nanos() + timeline.random().nextLong(MAX_APPEND_NANOS));
      process.postAfter(
          lastAppendNanos - timeline.nanos(),
          () -> {
            if (deposed) {
              return;
            }
            durable.add(Json.writeStored(entry));
            apply(durable.getLast());
            log("Appended " + kind);
            reached(JournalPoint.APPENDED);
            process.post(() -> appended.complete(state));
          });
      return appended;
    }

    @Override
    public void reached(FaultPoint point) {
      if (!process.isDead()) {
        announce(point);
      }
    }

    private void apply(byte[] entry) {
      try {
        state = state.apply(Json.readStored(entry, Entry.class));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void log(String line) {
      if (!process.isDead()) {
        timeline.note(SimController.this.toString(), line);
        List.copyOf(logReaders).forEach(reader -> reader.accept(line));
      }
    }
  }
}
