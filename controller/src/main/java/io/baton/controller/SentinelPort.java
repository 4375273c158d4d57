package io.baton.controller;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.raft.RaftLog;
import io.baton.controller.sentinel.Sentinel;
import io.baton.net.EventLoop;
import io.baton.net.ServerPort;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.BindException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;

/**
 * Runs a {@link Sentinel} on a thread of its own, so that its clients delay no lease or election.
 */
final class SentinelPort implements Sentinel.Host, AutoCloseable {
  private static final Duration PEER_POLL = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final int MAX_SWITCHES_AT_ONCE = 16;

  private final ControllerOptions options;
  private final Endpoint self;
  private final String id;
  private final RaftLog log;
  private final EventLoop loop;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Semaphore switches = new Semaphore(MAX_SWITCHES_AT_ONCE);
  private final Map<String, Endpoint> others = new ConcurrentSkipListMap<>();

  SentinelPort(ControllerOptions options, Endpoint self, String id, RaftLog log, Logger logger)
      throws IOException {
    this.options = options;
    this.self = self;
    this.id = id;
    this.log = log;
    this.loop = new EventLoop("baton-sentinel", new Faults(logger));
    ServerPort port;
    try {
      port =
          ServerPort.bind(loop, List.of(options.bind()), options.sentinel().port())
              .secured(options::listening);
    } catch (IOException e) {
      close();
      throw new BindException(e.getMessage());
    }
    var rights = new Sentinel.Rights(options.sentinel().password(), options.token().isEmpty());
    loop.execute(
        () ->
            port.accept(
                new Sentinel(Leadership.newSession(loop, options.nodes(), logger), this, rights)
                    ::admit));
    threads.execute(this::findOthers);
  }

  @Override
  public State state() {
    return log.state();
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public Map<String, Endpoint> otherSentinels() {
    return others;
  }

  /** It goes through the API, which passes it on to the leader. */
  @Override
  public CompletableFuture<?> switchOver(String group, Endpoint primary) {
    if (!switches.tryAcquire()) {
      return CompletableFuture.failedFuture(
          new Refusal(
              Refusal.Code.UNAVAILABLE, MAX_SWITCHES_AT_ONCE + " switches are being planned"));
    }
    return CompletableFuture.runAsync(() -> startSwitch(group, primary), threads)
        .whenCompleteAsync((_, _) -> switches.release(), loop);
  }

  private void startSwitch(String group, Endpoint primary) {
    try (ControllerClient client = clientOf(self, PATIENCE).forGroup(group)) {
      client.start(client.plan(new Request.Switchover(primary.toString())), Pace.DEFAULT);
    } catch (IOException | InterruptedException e) {
      throw new Refusal(Refusal.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  private void findOthers() {
    Map<ControllerGroup.Peer, ControllerClient> clients = new HashMap<>();
    try {
      while (true) {
        List<ControllerGroup.Peer> members = log.group().members();
        others.keySet().retainAll(members.stream().map(ControllerGroup.Peer::id).toList());
        for (ControllerGroup.Peer member : members) {
          if (!member.id().equals(id)) {
            askForPort(
                member,
                clients.computeIfAbsent(member, _ -> clientOf(member.address(), Duration.ZERO)));
          }
        }
        Thread.sleep(PEER_POLL);
      }
    } catch (InterruptedException e) {
      // The member is being closed.
    } finally {
      clients.values().forEach(ControllerClient::close);
    }
  }

  private void askForPort(ControllerGroup.Peer member, ControllerClient client)
      throws InterruptedException {
    try {
      others.put(member.id(), new Endpoint(member.address().host(), client.sentinelPort()));
    } catch (IOException | Refusal e) {
      others.remove(member.id());
    }
  }

  private ControllerClient clientOf(Endpoint member, Duration patience) {
    return new ControllerClient(List.of(member), options.token(), options.listening(), patience);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    loop.close();
  }

  /** A fault ends one client's connection, and not the controller. */
  private record Faults(Logger logger) implements EventLoop.Owner {
    @Override
    public void linkFailed(Endpoint remote, Throwable cause) {
      taskFailed(cause);
    }

    @Override
    public void taskFailed(Throwable cause) {
      logger.error("The Sentinel port met a fault", cause);
    }
  }
}
