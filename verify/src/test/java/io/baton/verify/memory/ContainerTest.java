package io.baton.verify.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.Waiting;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Loads that want more than a container of 512 MB has. Each must end in success or a refusal, with
 * the process alive, its peak under the limit, and the keys that it had still there.
 */
@Tag("long")
class ContainerTest {
  private static final long MB = 1 << 20;
  private static final long LIMIT_BYTES = 512 * MB;

  /** What a process without data may keep once it is idle. */
  private static final long IDLE_BYTES = 150 * MB;

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int BATCH = 1000;
  private static final String VALUE = "v".repeat(100);
  private static final String MEGABYTE = "v".repeat(1 << 20);

  private final Path dir;
  private final String name;
  private final Container container = new Container(LIMIT_BYTES);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private NodeProcess node;

  // What runs in the container: that node, a proxy or a gateway.
  private Process process;
  private Endpoint endpoint;
  private String outcome = "success";

  ContainerTest(@TempDir Path dir, TestInfo test) throws IOException, InterruptedException {
    this.dir = dir;
    this.name = test.getDisplayName();
    opened.push(container);
  }

  @AfterEach
  void stayedWithinTheLimit() throws Exception {
    try {
      assertThat(process.isAlive())
          .withFailMessage(() -> "it exited with code " + process.exitValue())
          .isTrue();
      long peakBytes = Container.peakBytes(process);
      System.out.printf("| %s | %s | peak %d MB |%n", name, outcome, peakBytes / MB);
      assertThat(peakBytes).isLessThan(LIMIT_BYTES);
      assertThat(open(RespClient.connect(endpoint, PATIENCE)).require("GET", "kept").asText())
          .isEqualTo("safe");
    } finally {
      for (AutoCloseable resource : opened) {
        resource.close();
      }
    }
  }

  @Test
  void cacheOfSmallHashes() throws Exception {
    start("--maxmemory", "20mb", "--maxmemory-policy", "volatile-lru");
    // Only keys with a deadline are evicted, which spares the one that must be kept.
    assertThat(
            write(
                4_000_000,
                i ->
                    i % 2 == 0
                        ? words("HSET", "h" + i, "f", VALUE)
                        : words("EXPIRE", "h" + (i - 1), "3600")))
        .isEqualTo(4_000_000);
  }

  @Test
  void cacheOfSmallHashesWithFieldDeadlines() throws Exception {
    start("--maxmemory", "20mb", "--maxmemory-policy", "volatile-lru");
    assertThat(
            write(
                4_000_000,
                i ->
                    i % 2 == 0
                        ? words("HSETEX", "h" + i, "EX", "3600", "FIELDS", "1", "f", VALUE)
                        : words("EXPIRE", "h" + (i - 1), "3600")))
        .isEqualTo(4_000_000);
  }

  @Test
  void fiveMillionSmallHashes() throws Exception {
    start();
    int written = write(5_000_000, i -> words("HSET", "h" + i, "f", VALUE));

    assertThat(written).isGreaterThan(1_000_000);
    assertThat(node.require("DBSIZE").asLong()).isEqualTo(written + 1);
    node.require("SAVE");
    flushAndAwaitIdle();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 500})
  void largeValue(int megabytes) throws Exception {
    start();
    String value = MEGABYTE.repeat(megabytes);
    boolean stored = attempt("SET", "large", value);

    assertThat(stored).isEqualTo(megabytes == 100);
    assertThat(node.require("STRLEN", "large").asLong()).isEqualTo(stored ? value.length() : 0);
    attempt("GET", "large");
    flushAndAwaitIdle();
  }

  @Test
  void copiesOfALargeCollection() throws Exception {
    start();
    write(2_000_000, i -> words("RPUSH", "list", VALUE));

    assertThat(attempt("COPY", "list", "second") && attempt("COPY", "list", "third")).isFalse();
    assertThat(node.require("LLEN", "list").asLong()).isEqualTo(2_000_000);
  }

  @Test
  void secondFullSync() throws Exception {
    NodeProcess primary = startPrimaryWith(250);
    start("--maxmemory", "300mb");
    follow(primary);
    node.require("REPLICAOF", "NO", "ONE");
    node.require("SET", "kept", "diverged");

    follow(primary);

    assertThat(primary.info("stats")).containsEntry("sync_full", "2");
    assertThat(node.require("DBSIZE")).isEqualTo(primary.require("DBSIZE"));
  }

  @Test
  void replicaOfAPrimaryThatOutgrowsIt() throws Exception {
    NodeProcess primary = startPrimaryWith(100);
    start();
    follow(primary);

    fill(primary, 600);

    await(
        "the link is down",
        () -> node.info("replication").get("master_link_status").equals("down"));
    assertThat(node.require("DBSIZE").asLong()).isGreaterThan(100);
    outcome = "closed link";
  }

  @Test
  void sortAndUnionsOfTenMillionElements() throws Exception {
    start();
    write(10_000, i -> addition("RPUSH", "list", i));
    attempt("SORT", "list");
    attempt("SORT", "list", "ALPHA", "STORE", "sorted");
    assertThat(node.require("LLEN", "list").asLong()).isEqualTo(10_000_000);
    node.require("DEL", "list", "sorted");

    long members = 1000L * write(10_000, i -> addition("SADD", "set" + i % 2, i));
    attempt("SUNION", "set0", "set1");
    attempt("ZUNIONSTORE", "union", "2", "set0", "set1");

    assertThat(node.require("SCARD", "set0").asLong() + node.require("SCARD", "set1").asLong())
        .isGreaterThanOrEqualTo(members);
    flushAndAwaitIdle();
  }

  @Test
  void scriptsThatNeverStopAllocating() throws Exception {
    start();
    for (int i = 0; i < 7; i++) {
      assertThat(attempt("EVAL", "local t = {} for i = 1, 1e9 do t[i] = {i, 'x' .. i} end", "0"))
          .isFalse();
    }
    flushAndAwaitIdle();
  }

  @Test
  void valuesChangeFromLargeToSmall() throws Exception {
    start("--maxmemory", "500mb", "--maxmemory-policy", "volatile-random");
    String large = "v".repeat(20_000);

    assertThat(write(40_000, i -> words("SET", "large" + i, large, "EX", "3600")))
        .isEqualTo(40_000);
    assertThat(write(4_000_000, i -> words("SET", "small" + i, VALUE, "EX", "3600")))
        .isEqualTo(4_000_000);
  }

  @Test
  void clientsThatDoNotRead() throws Exception {
    start();
    write(100, i -> words("SET", "key" + i, "v".repeat(10_000)));
    for (int i = 0; i < 60; i++) {
      RespClient client = open(node.connect());
      for (int request = 0; request < 3000; request++) {
        client.send("GET", "key" + request % 100);
      }
      client.flush();
    }

    await(
        "a client is closed",
        () ->
            Files.readString(node.dir().resolve(NodeProcess.LOG_FILE))
                .contains("Closed the connection"));
    outcome = "closed connections";
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy", "gateway"})
  void proxyOrGatewayWithLargeValuesAndClientsThatDoNotRead(String program) throws Exception {
    NodeProcess primary = startPrimaryWith(1);
    primary.require("SET", "large", MEGABYTE.repeat(300));
    var address = new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
    process =
        new ProcessBuilder(
                container.command(
                    program,
                    "--port",
                    "" + address.port(),
                    "--seed",
                    primary.endpoint().toString()))
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    opened.push(() -> process.destroyForcibly().waitFor());
    endpoint = address;
    await("it serves", () -> attempt("PING"));

    attempt("GET", "large");
    attempt("SET", "other", MEGABYTE.repeat(400));
    List<RespClient> clients = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      clients.add(open(RespClient.connect(address, PATIENCE)));
      for (int request = 0; request < 8; request++) {
        clients.getLast().send("GET", "key0");
      }
      clients.getLast().flush();
    }

    for (RespClient client : clients) {
      try {
        // Its first reply has come, unless it was closed.
        assertThat(client.socket().getInputStream().read()).isIn((int) '$', (int) '-', -1);
      } catch (SocketException e) {
        outcome = "closed connections";
      }
    }
  }

  private void start(String... directives) throws IOException, InterruptedException {
    node = open(NodeProcess.start(container.baton(), dir.resolve("node"), directives));
    process = node.process();
    endpoint = node.endpoint();
    node.require("CONFIG", "SET", "save", "");
    node.require("SET", "kept", "safe");
  }

  private NodeProcess startPrimaryWith(int megabytes) throws IOException, InterruptedException {
    NodeProcess primary =
        open(
            NodeProcess.start(
                Container.AS_USERS_RUN_IT,
                dir.resolve("primary"),
                "--save",
                "",
                "--repl-diskless-sync-delay",
                "0"));
    primary.require("SET", "kept", "safe");
    fill(primary, megabytes);
    return primary;
  }

  private static void fill(NodeProcess primary, int megabytes) throws IOException {
    for (int i = 0; i < megabytes; i++) {
      primary.require("SET", "key" + i, MEGABYTE);
    }
  }

  private void follow(NodeProcess primary) throws IOException, InterruptedException {
    node.require("REPLICAOF", primary.endpoint().host(), "" + primary.endpoint().port());
    await("the link is up", () -> node.info("replication").get("master_link_status").equals("up"));
  }

  /** Sends commands until one is refused for lack of memory, and returns how many succeeded. */
  private int write(int count, IntFunction<String[]> command) throws IOException {
    int succeeded = 0;
    try (RespClient client = node.connect()) {
      for (int sent = 0; sent < count && succeeded == sent; sent += BATCH) {
        int batch = Math.min(BATCH, count - sent);
        for (int i = 0; i < batch; i++) {
          client.send(command.apply(sent + i));
        }
        for (int i = 0; i < batch; i++) {
          succeeded += isSuccess(client.receive()) ? 1 : 0;
        }
      }
    }
    return succeeded;
  }

  /** Returns false if the command was refused, or its connection closed. */
  private boolean attempt(String... words) throws IOException {
    try (RespClient client = RespClient.connect(endpoint, PATIENCE)) {
      return isSuccess(client.call(words));
    } catch (IOException e) {
      if (e.getCause() instanceof SocketTimeoutException) {
        throw e;
      }
      outcome = "closed connection";
      return false;
    }
  }

  private boolean isSuccess(Reply reply) {
    if (reply instanceof Reply.Failure failure) {
      assertThat(failure.message()).containsAnyOf("OOM", "memory");
      outcome = "refusal";
    }
    return !(reply instanceof Reply.Failure);
  }

  private void flushAndAwaitIdle() throws IOException, InterruptedException {
    assertThat(node.require("GET", "kept").asText()).isEqualTo("safe");
    node.require("FLUSHALL");
    await("the memory is given back", () -> Container.residentBytes(node.process()) < IDLE_BYTES);
    node.require("SET", "kept", "safe");
  }

  private interface Condition {
    boolean holds() throws IOException;
  }

  private static void await(String what, Condition condition)
      throws IOException, InterruptedException {
    Waiting.until(
        PATIENCE,
        () -> condition.holds() ? Optional.empty() : Optional.of("waited in vain until " + what));
  }

  private <T extends AutoCloseable> T open(T resource) {
    opened.push(resource);
    return resource;
  }

  private static String[] addition(String command, String key, int thousand) {
    return Stream.concat(
            Stream.of(command, key),
            IntStream.range(0, 1000).mapToObj(i -> "" + (1000 * thousand + i)))
        .toArray(String[]::new);
  }

  private static String[] words(String... words) {
    return words;
  }
}
