package io.baton.server;

import io.baton.runtime.Worker;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes workers that never wait for each other. One has a thread only while it has work. */
final class Workers implements Supplier<Worker>, AutoCloseable {
  private final Executor callbacks;
  private final ExecutorService threads;

  /** Each new thread first runs {@code onNewThread}. */
  Workers(Executor callbacks, Runnable onNewThread) {
    ThreadFactory named = Thread.ofPlatform().name("baton-worker-", 1).factory();
    threads =
        Executors.newCachedThreadPool(
            work ->
                named.newThread(
                    () -> {
                      onNewThread.run();
                      work.run();
                    }));
    this.callbacks = callbacks;
  }

  @Override
  public Worker get() {
    return new Queue();
  }

  /** Waits until all submitted work is done. */
  @Override
  public void close() {
    threads.close();
  }

  private record Job(Worker.Work work, Runnable onSuccess, Consumer<IOException> onFailure) {
    /** Does the work, and gives the callback that reports on it. */
    Runnable perform() {
      try {
        work.run();
        return onSuccess;
      } catch (IOException e) {
        return () -> onFailure.accept(e);
      } catch (RuntimeException | Error e) {
        // Work shares nothing with the node, so even a bug in it need cost only this job.
        return () -> onFailure.accept(new IOException(e));
      }
    }
  }

  private final class Queue implements Worker {
    private final ArrayDeque<Job> jobs = new ArrayDeque<>();
    private boolean running;

    @Override
    public synchronized void submit(
        Work work, Runnable onSuccess, Consumer<IOException> onFailure) {
      jobs.addLast(new Job(work, onSuccess, onFailure));
      if (!running) {
        threads.execute(this::drain);
        running = true;
      }
    }

    private synchronized @Nullable Job next() {
      running = !jobs.isEmpty();
      return jobs.pollFirst();
    }

    private void drain() {
      for (Job job = next(); job != null; job = next()) {
        callbacks.execute(job.perform());
      }
    }
  }
}
