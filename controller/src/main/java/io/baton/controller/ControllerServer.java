package io.baton.controller;

import static java.util.stream.Collectors.joining;

import io.baton.controller.http.ApiRoutes;
import io.baton.controller.http.ApiServer;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Refusal;
import io.baton.controller.raft.MemberFile;
import io.baton.controller.raft.RaftLog;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** One member of a controller, running in this JVM. */
public final class ControllerServer implements AutoCloseable {
  private final Endpoint address;
  private final CompletableFuture<String> failure = new CompletableFuture<>();

  /** What has been started, last first. */
  private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

  private final Logger logger;

  /** Runs while the member waits to hear from its peers, and adds the remaining parts. */
  private @Nullable Thread enrolling;

  private ControllerServer(Endpoint address, Logger logger) {
    this.address = address;
    this.logger = logger;
  }

  /** Returns once it serves its API. There may be no leader yet, or not even a group. */
  public static ControllerServer start(ControllerOptions options, Logger logger)
      throws IOException, InterruptedException {
    var server = new ControllerServer(options.self(), logger);
    boolean started = false;
    try {
      server.open(options);
      started = true;
      return server;
    } catch (Refusal e) {
      throw new IOException("cannot join the controller: " + e.getMessage(), e);
    } finally {
      if (!started) {
        server.close();
      }
    }
  }

  private void open(ControllerOptions options) throws IOException, InterruptedException {
    var bootstrap = new MemberBootstrap(options, address);
    Optional<MemberFile> saved = MemberFile.read(options.dir());
    Optional<MemberFile> identity = saved.isPresent() ? saved : bootstrap.choose();
    var api =
        own(
            new ApiServer(
                new InetSocketAddress(options.bindAddress(), options.port()),
                options.token(),
                options.listening(),
                logger));
    boolean shared = options.namesOthers() || saved.map(MemberFile::shared).orElse(false);
    requireFree(raftBind(options, shared), RaftLog.raftPort(options.port()));
    if (saved.isEmpty() && options.namesOthers()) {
      api.serveWhileEnrolling(bootstrap.unformedGroup(), bootstrap::whyNotReady);
    }
    if (identity.isPresent()) {
      enter(options, bootstrap, identity.get(), api);
    } else {
      logger.info("Serving the API at {}, but {}", address, bootstrap.whyNotReady());
      enrolling =
          Thread.ofPlatform()
              .name("baton-enrolment")
              .start(() -> enterWhenKnown(options, bootstrap, api));
    }
  }

  /** A lone member binds its Raft port to loopback, since it has no peer. */
  private static InetAddress raftBind(ControllerOptions options, boolean shared)
      throws IOException {
    InetAddress bind = options.bindAddress();
    return shared || bind.isLoopbackAddress() ? bind : InetAddress.getLoopbackAddress();
  }

  private void enterWhenKnown(ControllerOptions options, MemberBootstrap bootstrap, ApiServer api) {
    try {
      enter(options, bootstrap, bootstrap.awaitChoice(), api);
    } catch (IOException | RuntimeException e) {
      failure.complete("cannot join the controller: " + e.getMessage());
    } catch (InterruptedException e) {
      // The member is being closed.
    }
  }

  /** Opens the log, joins the group if need be, and serves the whole API. */
  private void enter(
      ControllerOptions options, MemberBootstrap bootstrap, MemberFile identity, ApiServer api)
      throws IOException, InterruptedException {
    InetAddress raftBind = raftBind(options, identity.shared() || options.namesOthers());
    boolean reachable = raftBind.equals(options.bindAddress());
    if (!identity.admitted()) {
      identity.write(options.dir());
    }
    boolean joining = !identity.admitted() && identity.founders().isEmpty();
    if (joining) {
      bootstrap.removePredecessor(identity);
    }
    var place =
        new RaftLog.Place(
            options.dir(),
            address,
            raftBind.getHostAddress(),
            options.entriesPerSnapshot(),
            options.token(),
            options.listening());
    RaftLog log = own(new RaftLog(identity, place, failure::complete));
    if (joining) {
      bootstrap.join(identity);
    }
    requireSameAddress(log.group(), identity);
    identity.asAdmitted(options.namesOthers()).write(options.dir());
    if (options.sentinel().port() != 0) {
      own(new SentinelPort(options, address, identity.id(), log, logger));
      logger.info("Answering as a sentinel on port {}", options.sentinel().port());
    }
    api.serve(
        new ApiRoutes(
            own(new Leadership(log, options.nodes(), logger, failure::complete)),
            log,
            reachable,
            options.sentinel().port()));
    logger.info("Serving the API at {}, with the log in {}", address, options.dir());
  }

  private void requireSameAddress(ControllerGroup group, MemberFile identity) throws IOException {
    for (ControllerGroup.Peer member : group.members()) {
      if (member.id().equals(identity.id()) && !member.address().equals(address)) {
        throw new IOException(
            "the other members know this one as "
                + member.address()
                + "; start it with the same --bind, --port and --peers");
      }
    }
  }

  /** Ratis would report this with a page of stack traces. */
  private static void requireFree(InetAddress host, int port) throws IOException {
    try {
      new ServerSocket(port, 1, host).close();
    } catch (IOException e) {
      throw new BindException(
          "cannot listen on %s:%d: %s".formatted(host.getHostAddress(), port, e.getMessage()));
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  public Endpoint address() {
    return address;
  }

  /** Waits for as long as the member works, and then throws the cause. */
  public void await() throws IOException, InterruptedException {
    try {
      throw new IOException("the controller stopped: " + failure.get());
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  private void stopEnrolling() {
    Thread thread = enrolling;
    if (thread == null) {
      return;
    }
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Open jobs wait in the log for the next leader. */
  @Override
  public void close() {
    stopEnrolling();
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        logger.warn("The controller did not stop cleanly: {}", e.toString());
      }
    }
  }
}
