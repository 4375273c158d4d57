package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.server.Peers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A job queue's worker and sender, each in a process. They note the jobs in two files. */
final class JobQueue implements Application {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path dir;
  private final String url;
  private final Process worker;
  private final Process sender;

  private JobQueue(Path dir, String url, String source, String work, String send)
      throws IOException {
    this.dir = Files.createDirectories(dir);
    this.url = url;
    try (InputStream program = JobQueue.class.getResourceAsStream("frameworks/" + source)) {
      Files.copy(program, dir.resolve(source));
    }
    Files.createFile(dir.resolve("ran"));
    worker = launch(work);
    sender = launch(send);
  }

  static JobQueue bullMq(Path dir, String url) throws IOException, InterruptedException {
    Programs.tool(
        "npm", "install --prefix " + Files.createDirectories(dir) + " bullmq@6.9.0 ioredis@5");
    return new JobQueue(dir, url, "bullmq.mjs", "node bullmq.mjs work", "node bullmq.mjs send");
  }

  static JobQueue celery(Path dir, String url) throws IOException {
    return new JobQueue(
        dir,
        url,
        "jobs.py",
        "celery --app jobs worker --concurrency 1",
        pythonOf("celery") + " jobs.py celery");
  }

  static JobQueue rq(Path dir, String url) throws IOException {
    return new JobQueue(
        dir, url, "jobs.py", "rq worker --url " + url, pythonOf("rq") + " jobs.py rq");
  }

  static JobQueue sidekiq(Path dir, String url) throws IOException {
    return new JobQueue(
        dir, url, "note.rb", Peers.executable("sidekiq") + " --require ./note.rb", "ruby note.rb");
  }

  @Override
  public void awaitProgress() throws IOException {
    int before = numbers("ran").size();
    await()
        .atMost(PATIENCE)
        .until(() -> numbers("ran").size() > before + 2 || !sender.isAlive() || !worker.isAlive());
    requireNoError();
  }

  @Override
  public void finish() throws IOException, InterruptedException {
    sender.getOutputStream().close();
    int exitCode = sender.waitFor();
    requireNoError();
    assertThat(exitCode).isZero();
    await().atMost(PATIENCE).until(() -> numbers("ran").containsAll(numbers("sent")));
    assertThat(numbers("ran")).containsExactlyInAnyOrderElementsOf(numbers("sent"));
  }

  @Override
  public void close() {
    Stream.concat(worker.descendants(), Stream.of(worker.toHandle(), sender.toHandle()))
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
  }

  private static Path pythonOf(String tool) {
    return Peers.executable(tool).resolveSibling("python3");
  }

  private Process launch(String command) throws IOException {
    var builder = new ProcessBuilder(command.split(" ", -1)).directory(dir.toFile());
    builder.environment().put("REDIS_URL", url);
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(dir.resolve("log").toFile()))
        .start();
  }

  private List<String> numbers(String file) throws IOException {
    return Files.readAllLines(dir.resolve(file));
  }

  private void requireNoError() throws IOException {
    assertThat(dir.resolve("log"))
        .content()
        .doesNotContainPattern("(?i)error|traceback|connection.* lost");
    assertThat(worker.isAlive()).as("the worker in %s runs", dir).isTrue();
  }
}
