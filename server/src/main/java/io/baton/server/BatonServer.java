package io.baton.server;

import static io.baton.node.config.Directives.CLUSTER_ENABLED;
import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.PIDFILE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.net.EventLoop;
import io.baton.net.HttpEndpoints;
import io.baton.net.IoThreads;
import io.baton.net.SystemClock;
import io.baton.node.Node;
import io.baton.node.StartupException;
import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.Settings;
import io.baton.node.config.ShutdownFlag;
import io.baton.node.host.CertificateFacts;
import io.baton.node.host.Environment;
import io.baton.node.host.Host;
import io.baton.node.host.JvmPauses;
import io.baton.node.host.MemoryGauge;
import io.baton.node.host.ProcessFacts;
import io.baton.node.host.ThreadFacts;
import io.baton.node.role.Readiness;
import io.baton.runtime.Endpoint;
import io.baton.server.warmup.Programme;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One node, running in this JVM on threads of its own. Any thread may call these methods.
 *
 * {@snippet :
 * var settings = Configuration.fromArguments(List.of("--port", "7000", "--save", ""));
 * try (var server = BatonServer.start(settings)) {
 *   server.awaitReady();
 *   // Connect with any client.
 * }
 * }
 */
public final class BatonServer implements AutoCloseable {
  private static final int IDLE_COMMANDS = 1000;

  private final Settings settings;
  private final boolean clustered;
  private final NodeLog log;
  private final Events events = new Events();
  private final NodeTls tls;
  private final NodePorts ports;
  private final SecureRandom secrets = new SecureRandom();
  private final EventLoop loop;
  private final Workers workers;
  private final IoThreads ioThreads;
  private final ProcessProbe probe = new ProcessProbe(Path.of("/"));
  private final PauseProbe pauseProbe = new PauseProbe();
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Files and pages that say that this node is running, to be removed once it is not. */
  private final ArrayDeque<Closeable> markers = new ArrayDeque<>();

  private final List<CompletableFuture<Void>> waitingToStop = new ArrayList<>();
  private @Nullable Node node;
  private boolean ending;
  private volatile boolean warm;
  private volatile @Nullable ServerException failure;

  private BatonServer(Settings settings, boolean warm) {
    this.warm = warm;
    this.settings = settings;
    clustered = settings.get(CLUSTER_ENABLED);
    log = new NodeLog(settings);
    loop = new EventLoop("baton-node-" + settings.peerPort(), events);
    tls = new NodeTls(log);
    ports = new NodePorts(loop, settings, tls);
    List<Integer> workersCpus = settings.get(ProcessDirectives.BIO_CPULIST);
    workers = new Workers(loop, () -> pinThread(workersCpus));
    ioThreads =
        new IoThreads(loop, new IoFailures(), () -> settings.get(Directives.IO_THREADS) - 1);
  }

  /**
   * Takes the ports and begins to load the data. The settings now belong to the server.
   *
   * @throws ServerException if the settings cannot work, or a port or the cluster file is in use
   */
  public static BatonServer start(Settings settings) throws ServerException {
    return start(settings, true);
  }

  /** Like {@link #start}, for a caller that will {@link #warmUp}. Until then it is not ready. */
  public static BatonServer startCold(Settings settings) throws ServerException {
    return start(settings, false);
  }

  private static BatonServer start(Settings settings, boolean warm) throws ServerException {
    prepare(settings);
    var server = new BatonServer(settings, warm);
    try {
      server.open();
      return server;
    } catch (ServerException | RuntimeException e) {
      server.release();
      throw e;
    }
  }

  private static void prepare(Settings settings) throws ServerException {
    if (!settings.conflicts().isEmpty()) {
      throw new ServerException(settings.conflicts());
    }

    Path dir = settings.get(DIR).toAbsolutePath();
    try {
      settings.set(DIR, dir.toRealPath());
    } catch (IOException e) {
      throw new ServerException("dir " + dir + " does not exist or cannot be entered", e);
    }
    if (!Files.isDirectory(dir)) {
      throw new ServerException("dir " + dir + " is not a directory");
    }
  }

  private void open() throws ServerException {
    try {
      tls.use(tls.load(settings));
    } catch (IOException e) {
      throw new ServerException("cannot set up TLS: " + e.getMessage(), e);
    }
    markers.push(ports);
    try {
      var pages = new HealthPages(() -> ending ? null : node);
      ports.open(settings, new HttpEndpoints(loop, pages.all(), pages::inProtectedMode));
    } catch (IOException e) {
      throw new ServerException(String.valueOf(e.getMessage()), e);
    }
    if (clustered) {
      markers.push(ClusterFileLock.acquire(settings.clusterFile()));
    }

    log.checkWritable();
    if (!settings.ignored().isEmpty()) {
      log.warn(
          "These directives have no effect in Baton: {}", String.join(", ", settings.ignored()));
    }
    if (!settings.renamedCommands().usedByBaton().isEmpty()) {
      log.warn(
          "rename-command hides commands that other nodes, the controller and the proxy need: {}",
          String.join(", ", settings.renamedCommands().usedByBaton()));
    }
    if (settings.maxBulkBytes() < settings.get(Directives.PROTO_MAX_BULK_LEN)) {
      log.warn("A string is at most 512mb, whatever proto-max-bulk-len allows");
    }
    if (settings.maxQueryBytes() < settings.get(Directives.CLIENT_QUERY_BUFFER_LIMIT)) {
      log.warn(
          "A client's unprocessed input is at most 1gb, whatever client-query-buffer-limit allows");
    }
    loop.execute(this::startNode);
  }

  private void pinThread(List<Integer> cpus) {
    try {
      if (!cpus.isEmpty()) {
        SystemCalls.pinThread(cpus);
      }
    } catch (IOException e) {
      log.warn("Cannot keep a thread on the processors {}: {}", cpus, e.getMessage());
    }
  }

  private void startNode() {
    pinThread(settings.get(ProcessDirectives.SERVER_CPULIST));
    var environment =
        new Environment(
            new SystemClock(),
            loop,
            loop.dialer(() -> tls.current().forDialling()),
            loop.dialer(() -> tls.current().forReplication()),
            new LocalDisk(),
            workers,
            new SplittableRandom(secrets.nextLong()),
            log,
            events);
    Node started;
    try {
      started = new Node(settings, environment);
    } catch (StartupException e) {
      end(new ServerException(String.valueOf(e.getMessage()), e));
      return;
    }
    node = started;
    settings.tryChangesWith(new LiveChanges(started, tls, ports, log)::apply);
    new OomScore(
            settings, Path.of("/proc/self/oom_score_adj"), log, started.replication()::isReplica)
        .follow(loop);
    started.start();
    if (!ending) {
      ports.accept(() -> ioThreads.next(started::acceptClient), started::acceptBus);
    }
  }

  /**
   * Waits until the data is loaded, or the server was stopped before that.
   *
   * @throws ServerException if the server failed instead, as on a damaged data file
   */
  public void awaitReady() throws ServerException {
    CompletableFuture.anyOf(ready, ended).join();
    if (!ready.isDone()) {
      await();
    }
  }

  /**
   * Waits until the server has stopped and has given up its ports and files.
   *
   * @throws ServerException if it stopped because it could not go on
   */
  public void await() throws ServerException {
    ended.join();
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Does what SIGTERM does: hands over to a replica, saves if there are save points, and stops.
   *
   * @return false if the server keeps running, because the save failed or a client aborted it
   */
  public boolean stop() {
    return stop(Directives.SHUTDOWN_ON_SIGTERM, true);
  }

  /** Like {@link #stop}, with the options of shutdown-on-sigint. */
  public boolean interrupt() {
    return stop(Directives.SHUTDOWN_ON_SIGINT, true);
  }

  /** Like {@link #stop}, for when the whole cluster stops and no replica should take over. */
  public boolean stopWithoutFailover() {
    return stop(Directives.SHUTDOWN_ON_SIGTERM, false);
  }

  private boolean stop(Directive<Set<ShutdownFlag>> signal, boolean handOver) {
    var refused = new CompletableFuture<Void>();
    loop.execute(
        () -> {
          waitingToStop.add(refused);
          // A second signal joins the shutdown under way, rather than starting its save again.
          if (waitingToStop.size() == 1 && node != null && !ending) {
            node.shutdown(signal, handOver, _ -> refuseToStop());
          }
        });
    CompletableFuture.anyOf(refused, ended).join();
    return !refused.isDone();
  }

  private void refuseToStop() {
    waitingToStop.forEach(refused -> refused.complete(null));
    waitingToStop.clear();
  }

  /**
   * Prepares this JVM for slot moves and failovers, on the caller's thread and while the node
   * serves. The node is not ready meanwhile. It takes a few seconds of processor time, so a
   * short-lived embedded server is better off without.
   */
  public void warmUp() {
    warm = false;
    long start = System.nanoTime();
    try {
      new WarmUp(this::commandsServed, probe::isCompiling, () -> !ended.isDone())
          .run(clustered, Programme.SHORT);
      long millis = (System.nanoTime() - start) / 1_000_000;
      loop.execute(() -> log.debug("Warmed up in {} ms", millis));
    } catch (IOException | RuntimeException e) {
      // If the node has stopped, so has its loop.
      loop.execute(() -> log.warn("The warm-up failed, so the first change will be slower", e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      loop.execute(this::endWarmUp);
    }
  }

  /** Rehearses everything at length, for a JVM that records an ahead-of-time cache. */
  public void train() throws IOException, InterruptedException {
    var unhurried = new WarmUp(() -> 0, probe::isCompiling, () -> true);
    unhurried.run(/* clustered= */ true, Programme.TRAINING);
    unhurried.run(/* clustered= */ false, Programme.SHORT);
  }

  /** What INFO says of its readiness now, or empty once it has stopped. */
  public Optional<Readiness.State> readiness() {
    var state = new CompletableFuture<Optional<Readiness.State>>();
    loop.execute(
        () ->
            state.complete(Optional.ofNullable(node).map(running -> running.readiness().state())));
    CompletableFuture.anyOf(state, ended).join();
    return state.getNow(Optional.empty());
  }

  /** How much memory the machine or container has left. */
  public long availableMemoryBytes() {
    return probe.read().availableBytes();
  }

  /** For another thread, to which a count that is slightly out of date does no harm. */
  private long commandsServed() {
    Node running = node;
    return running == null ? 0 : running.stats().dataCommands();
  }

  /** The rehearsal's garbage takes longer to collect than a client should wait. */
  private void endWarmUp() {
    if (commandsServed() < IDLE_COMMANDS) {
      System.gc();
    }
    warm = true;
  }

  /** Stops without saving, unless the server has stopped already. */
  @Override
  public void close() {
    loop.execute(() -> end(null));
    ended.join();
  }

  private void end(@Nullable ServerException cause) {
    if (ending) {
      return;
    }
    ending = true;
    failure = cause;
    // The node may be the caller, so it is closed only after it has returned.
    loop.endOfTurn(
        () -> {
          try {
            if (node != null) {
              node.close();
            }
          } finally {
            ioThreads.flush();
            loop.halt();
            Thread.ofPlatform().name("baton-stop").start(this::release);
          }
        });
  }

  private void release() {
    try {
      loop.close();
      ioThreads.close();
      workers.close();
      while (!markers.isEmpty()) {
        try {
          markers.pop().close();
        } catch (IOException e) {
          log.warn("Could not remove {}", e.getMessage());
        }
      }
    } finally {
      ended.complete(null);
    }
  }

  private void writePidFile(Path file) {
    try (var out = new FileOutputStream(file.toFile())) {
      markers.push(() -> Files.deleteIfExists(file));
      out.write((ProcessHandle.current().pid() + "\n").getBytes(US_ASCII));
    } catch (IOException e) {
      log.warn("Could not write the pid file {}", e.getMessage());
    }
  }

  /** What the node and the loop tell the server, all on the loop's thread. */
  private final class Events implements Host, EventLoop.Owner {
    @Override
    public boolean isWarm() {
      return warm;
    }

    @Override
    public void serving() {
      if (!settings.get(PIDFILE).isEmpty()) {
        writePidFile(settings.get(DIR).resolve(settings.get(PIDFILE)));
      }
      log.info(
          "Ready to accept connections on {} (pid {}, dir {})",
          NodePorts.describe(settings),
          ProcessHandle.current().pid(),
          settings.get(DIR));
      ready.complete(null);
    }

    @Override
    public void failed(String cause) {
      end(new ServerException(cause));
    }

    @Override
    public void stopped() {
      end(null);
    }

    @Override
    public ProcessFacts process() {
      return probe.read();
    }

    @Override
    public ThreadFacts thread() {
      return probe.readThread(loop, ioThreads.totals());
    }

    @Override
    public List<CertificateFacts> certificates() {
      return tls.certificates();
    }

    @Override
    public @Nullable JvmPauses pauses() {
      return pauseProbe.read();
    }

    @Override
    public MemoryGauge memory() {
      return new ProcessMemory(probe);
    }

    @Override
    public byte[] unguessableBytes(int count) {
      byte[] bytes = new byte[count];
      secrets.nextBytes(bytes);
      return bytes;
    }

    @Override
    public void tlsFailed(Endpoint remote, String reason) {
      log.warn("No link with {}: {}", remote, reason);
    }

    @Override
    public void linkFailed(Endpoint remote, Throwable cause) {
      log.warn("Closing the connection with {} after an internal error", remote, cause);
    }

    @Override
    public void taskFailed(Throwable cause) {
      end(new ServerException("internal error: " + cause, cause));
      log.error("Stopping after an internal error", cause);
    }
  }

  /** Passes what an I/O thread reports on to the node's own, which has the log. */
  private final class IoFailures implements EventLoop.Owner {
    @Override
    public void linkFailed(Endpoint remote, Throwable cause) {
      loop.execute(() -> events.linkFailed(remote, cause));
    }

    @Override
    public void tlsFailed(Endpoint remote, String reason) {
      loop.execute(() -> events.tlsFailed(remote, reason));
    }

    @Override
    public void taskFailed(Throwable cause) {
      loop.execute(() -> events.taskFailed(cause));
    }
  }
}
