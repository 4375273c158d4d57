package io.baton.proxy.warmup;

import io.baton.net.EventLoop;
import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.LoopFaults;
import io.baton.proxy.ProxyServer;
import io.baton.proxy.gateway.Gateway;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.helpers.NOPLogger;

/**
 * Sends commands through a throwaway proxy or gateway to a stand-in for a node. All of it is on
 * loopback, and none of it reaches a real node.
 */
public final class Rehearsal {
  /** The JVM optimises a method after some thousands of calls. */
  private static final int ROUNDS = 6000;

  private static final int ROUNDS_PER_CONNECTION = 200;
  private static final int PIPELINE_EVERY = 4;
  private static final int PIPELINE = 8;
  private static final Duration LIMIT = Duration.ofSeconds(20);

  private Rehearsal() {}

  public static void ofProxy() throws IOException {
    try (var loop = newLoop();
        var proxy = ProxyServer.startOnAnyPort(standIn(loop))) {
      play(proxy.port());
    }
  }

  public static void ofGateway() throws IOException {
    try (var loop = newLoop();
        var gateway = Gateway.startOnAnyPort(standIn(loop))) {
      play(gateway.port());
    }
  }

  private static EventLoop newLoop() {
    return new EventLoop("baton-warm-up", new LoopFaults(NOPLogger.NOP_LOGGER));
  }

  private static Endpoint standIn(EventLoop loop) throws IOException {
    ServerPort port = ServerPort.bind(loop, List.of(Ports.HOST), 0);
    loop.execute(() -> port.accept(StandInNode::new));
    return new Endpoint(Ports.HOST, port.number());
  }

  private static void play(int port) throws IOException {
    for (int round = 0; round < ROUNDS; ) {
      try (var client = RespClient.connect(new Endpoint(Ports.HOST, port), LIMIT)) {
        do {
          playRound(client, round++);
        } while (round % ROUNDS_PER_CONNECTION != 0);
      }
    }
  }

  private static void playRound(RespClient client, int round) throws IOException {
    int commands = round % PIPELINE_EVERY == 0 ? PIPELINE : 1;
    for (int i = round; i < round + commands; i++) {
      String key = "key:" + i;
      switch (i % 3) {
        case 0 -> client.send("SET", key, "value");
        case 1 -> client.send("GET", key);
        default -> client.send("INCR", key);
      }
    }
    for (int i = 0; i < commands; i++) {
      if (client.receive() instanceof Reply.Failure(String error)) {
        throw new IOException("a rehearsed command failed: " + error);
      }
    }
  }
}
