package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(10)
class WorkersTest {
  private final ConcurrentLinkedQueue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
  private final List<String> outcomes = new ArrayList<>();

  @Test
  void everyJobGetsOneCallbackInOrderWhateverItThrows() {
    try (var workers = new Workers(callbacks::add, () -> {})) {
      Worker worker = workers.get();
      submit(
          worker,
          () -> {
            throw new IOException("full");
          });
      submit(worker, new ArrayList<>()::removeFirst);
      submit(worker, () -> {});
    }
    callbacks.forEach(Runnable::run);

    assertThat(outcomes).containsExactly("full", "java.util.NoSuchElementException", "done");
  }

  @Test
  void blockedWorkerDoesNotHoldUpAnother() {
    var gate = new CompletableFuture<Void>();
    try (var workers = new Workers(callbacks::add, () -> {})) {
      submit(workers.get(), gate::join);
      submit(workers.get(), () -> gate.complete(null));
    }
    callbacks.forEach(Runnable::run);

    assertThat(outcomes).containsExactly("done", "done");
  }

  private void submit(Worker worker, Worker.Work work) {
    worker.submit(work, () -> outcomes.add("done"), e -> outcomes.add(e.getMessage()));
  }
}
