package io.baton.verify.bench;

import static java.util.stream.Collectors.joining;

import io.baton.cli.local.NodeProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;

/** What other common commands cost, and SET with a replica or an append-only file. */
record CommandsScenario(int keys) implements Scenario {
  private static final String SCRIPT = "return redis.call('SET', KEYS[1], ARGV[1])";
  private static final String LARGE_VALUE_BYTES = "16384";
  private static final int KEYS_PER_MGET = 10;

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Commands: µs of CPU for each, with a pipeline of %d, beside %,d keys.",
        Hammer.PIPELINE,
        keys);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    Rows rows =
        (label, pass) -> results.add(contender, Metric.cost(label, 2), pass.cpuMicrosEach());
    try (var lone = LoneNode.start(contender, dir)) {
      Hammer hammer = lone.fill(keys);
      strings(lone.node(), hammer, rows);
      collections(hammer.withKeys(keys / 5), rows);
    }
    try (var lone = LoneNode.launch(contender, dir)) {
      lone.node().awaitReady();
      lone.addNode();
      lone.cluster().form(lone.cluster().nodes(), 1);
      Proc.awaitIdle(lone.cluster().nodes());
      rows.add("SET with a replica", lone.fill(keys).measure(Hammer.SET, keys / 5));
    }
    // A rewrite would fall into one server's run and not another's.
    try (var lone =
        LoneNode.start(
            contender, dir, "--appendonly", "yes", "--auto-aof-rewrite-percentage", "0")) {
      rows.add("SET with appendfsync everysec", lone.fill(keys).measure(Hammer.SET, keys / 5));
    }
  }

  private interface Rows {
    void add(String label, Hammer.Pass pass);
  }

  private void strings(NodeProcess node, Hammer hammer, Rows rows)
      throws IOException, InterruptedException {
    int many = keys / 5;
    rows.add("INCR", hammer.withKeys(many).measure("INCR counter:__rand_int__", many));

    Hammer groups = hammer.withKeys(many / KEYS_PER_MGET);
    groups.fill("MSET" + forEachKey(" __data__"));
    rows.add("MGET of 10 keys", groups.measure("MGET" + forEachKey(""), many / 4));

    String digest = node.require("SCRIPT", "LOAD", SCRIPT).asText();
    rows.add(
        "A script that sets a key",
        hammer.measure("EVALSHA " + digest + " 1 key:__rand_int__ __data__", many / 2));

    Hammer large = hammer.withKeys(keys / 250);
    large.fill("SET large:__rand_int__ __data__", "-d", LARGE_VALUE_BYTES);
    rows.add(
        "SET of 16 KB",
        large.measure("SET large:__rand_int__ __data__", many / 10, "-d", LARGE_VALUE_BYTES));
    rows.add("GET of 16 KB", large.measure("GET large:__rand_int__", many / 10));
  }

  /** Keys of one slot, each followed by a text. */
  private static String forEachKey(String text) {
    return IntStream.range(0, KEYS_PER_MGET)
        .mapToObj(i -> " {__rand_1st__}" + i + text)
        .collect(joining());
  }

  private static void collections(Hammer hammer, Rows rows)
      throws IOException, InterruptedException {
    int many = hammer.keys();
    rows.add("HSET", hammer.measure("HSET hash field:__rand_int__ __data__", many));
    rows.add("HGET", hammer.measure("HGET hash field:__rand_int__", many));
    rows.add("LPUSH", hammer.measure("LPUSH list __data__", many));
    rows.add("LRANGE of 100", hammer.measure("LRANGE list 0 99", many / 10));
    rows.add("LPOP", hammer.measure("LPOP list", many));
    rows.add("SADD", hammer.measure("SADD set member:__rand_int__", many));
    rows.add("ZADD", hammer.measure("ZADD zset __rand_int__ member:__rand_int__", many / 2));
    rows.add("ZRANGE of 100", hammer.measure("ZRANGE zset 0 99", many / 10));
    rows.add("XADD", hammer.measure("XADD stream * field __data__", many));
  }
}
