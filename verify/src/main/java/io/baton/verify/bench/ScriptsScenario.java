package io.baton.verify.bench;

import static java.util.stream.Collectors.joining;

import io.baton.cli.local.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What a real job queue's scripts cost, and the kinds of work that such scripts are made of. */
record ScriptsScenario(int jobs) implements Scenario {

  private static final int JOBS_PER_SCRIPT_RUN = 5;
  private static final int LIST_ELEMENTS = 1000;
  private static final String DOCUMENT =
      IntStream.range(0, 8)
          .mapToObj(i -> "{\"sku\":\"A" + i + "\",\"count\":" + i + ",\"price\":" + i + ".99}")
          .collect(
              joining(
                  ",",
                  "{\"id\":\"12345\",\"to\":\"someone@example.com\",\"at\":1700000000123,\"items\":[",
                  "]}"));

  @Override
  public String description() {
    return String.format(
        Locale.ROOT, "Scripts: µs of CPU for each of %,d jobs, or for each script.", jobs);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var lone = LoneNode.start(contender, dir)) {
      NodeProcess node = lone.node();
      results.add(contender, Metric.cost("A BullMQ job", 1), jobMicros(node));
      var hammer = new Hammer(node, LIST_ELEMENTS);
      hammer.fill("RPUSH list element:__rand_int__");
      for (Work work : Work.values()) {
        String digest = node.require("SCRIPT", "LOAD", work.script).asText();
        Hammer.Pass pass =
            hammer.measure("EVALSHA " + digest + " 1 list " + DOCUMENT, jobs / JOBS_PER_SCRIPT_RUN);
        results.add(contender, Metric.cost(work.label, 1), pass.cpuMicrosEach());
      }
    }
  }

  /** As many jobs come first and do not count. */
  private double jobMicros(NodeProcess node) throws IOException, InterruptedException {
    List<String> command =
        List.of(
            "taskset",
            "-c",
            Hammer.CLIENT_CORE,
            "node",
            installedProgram().toString(),
            "" + node.endpoint().port(),
            "" + jobs);
    Tool.run(command);
    Proc.awaitIdle(node.process());
    Duration before = Proc.cpuTime(node.process());
    Tool.run(command);
    return Proc.cpuTime(node.process()).minus(before).toNanos() / 1e3 / jobs;
  }

  private static Path installedProgram() throws IOException, InterruptedException {
    Path dir = Path.of(System.getProperty("baton.root"), "verify", "target", "job-queue");
    if (Files.notExists(dir.resolve("node_modules"))) {
      Files.createDirectories(dir);
      Tool.run(List.of("npm", "install", "--prefix", dir.toString(), "bullmq@6.9.0", "ioredis@5"));
    }
    return Files.copy(
        Tool.source("jobs.mjs"), dir.resolve("jobs.mjs"), StandardCopyOption.REPLACE_EXISTING);
  }

  private enum Work {
    ENCODE(
        "20 JSON encodings",
        "local t = cjson.decode(ARGV[1]) for i = 1, 20 do cjson.encode(t) end"),
    DECODE("20 JSON decodings", "for i = 1, 20 do cjson.decode(ARGV[1]) end"),
    ARITHMETIC(
        "10,000 rounds of arithmetic",
        "local x = 0 for i = 1, 10000 do x = (x + i * 3) % 1000003 end return x"),
    REPLY("A reply of 1,000 strings", "return redis.call('LRANGE', KEYS[1], 0, -1)");

    private final String label;
    private final String script;

    Work(String label, String script) {
      this.label = label;
      this.script = script;
    }
  }
}
