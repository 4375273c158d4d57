package io.baton.cli.cluster;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Job;
import io.baton.controller.model.Progress;
import io.baton.controller.model.Refusal;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Follows a job to its end, with a bar while it copies, and says what holds it up. */
public final class JobWatch {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration WORTH_MENTIONING = Duration.ofSeconds(3);
  private static final Duration CONTROLLER_LIMIT = Duration.ofMinutes(5);
  private static final int LINE_WIDTH = 79;

  private final ControllerClient client;
  private final PrintWriter out;
  private final boolean terminal =
      Optional.ofNullable(System.console()).map(Console::isTerminal).orElse(false);
  private @Nullable ProgressBar bar;
  private String waitingFor = "";
  private long waitingSinceNanos;
  private String mentioned = "";

  public JobWatch(ControllerClient client, PrintWriter out) {
    this.client = client;
    this.out = out;
  }

  public Job await(Job begun) throws IOException, InterruptedException {
    Job job = begun;
    try {
      while (job.isOpen()) {
        Thread.sleep(POLL_INTERVAL);
        job = fetch(job.id());
        showCopy(job);
        showDelay(job);
      }
      return job;
    } finally {
      closeBar();
    }
  }

  /** The job outlives its controller, so a restart or an election is waited out. */
  private Job fetch(long id) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (true) {
      try {
        return client.job(id);
      } catch (IOException | Refusal e) {
        if (e instanceof Refusal refusal && refusal.code() != Refusal.Code.UNAVAILABLE) {
          throw e;
        }
        if (System.nanoTime() - start > CONTROLLER_LIMIT.toNanos()) {
          throw new IOException(
              e.getMessage() + ". Job " + id + " goes on when the controller is back", e);
        }
        mention("Waiting for the controller to come back...");
        Thread.sleep(POLL_INTERVAL);
      }
    }
  }

  private void showCopy(Job job) {
    long total = job.plan().moved().bytes();
    long copied = job.copiedBytes();
    if (bar == null && copied > 0 && copied < total) {
      bar = newBar(total, copied);
    }
    if (bar != null) {
      bar.stepTo(copied);
      if (copied == total) {
        closeBar();
      }
    }
  }

  private void showDelay(Job job) {
    String now =
        job.progress().stream()
            .filter(step -> step.state() == Progress.Phase.RUNNING && !step.message().isEmpty())
            .map(Progress::message)
            .findFirst()
            .orElse("");
    if (!now.equals(waitingFor)) {
      waitingFor = now;
      waitingSinceNanos = System.nanoTime();
    } else if (!now.isEmpty()
        && System.nanoTime() - waitingSinceNanos > WORTH_MENTIONING.toNanos()) {
      mention("Waiting: " + now);
    }
  }

  private void mention(String line) {
    if (!line.equals(mentioned)) {
      mentioned = line;
      out.println(terminal && bar != null ? "\n" + line : line);
    }
  }

  private ProgressBar newBar(long total, long copied) {
    boolean large = total >= 10L << 20;
    return new ProgressBarBuilder()
        .setTaskName("Copying")
        .setInitialMax(total)
        .startsFrom(copied, Duration.ZERO)
        .setUnit(large ? " MB" : " KB", large ? 1 << 20 : 1 << 10)
        .showSpeed()
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(terminal ? 100 : 2000)
        .setConsumer(new DelegatingProgressBarConsumer(this::draw, LINE_WIDTH))
        .build();
  }

  private void draw(String line) {
    out.print(terminal ? "\r" + line : line + "\n");
    out.flush();
  }

  private void closeBar() {
    if (bar != null) {
      bar.close();
      bar = null;
      if (terminal) {
        out.println();
      }
    }
  }
}
