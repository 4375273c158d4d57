package io.baton.cli.demo;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Clients that read and write their own keys as fast as they can, and check every reply. */
final class CheckedLoad implements Closeable {
  static final int CLIENTS = 4;

  private static final int BATCH = 1000;

  private final List<Client> clients = new ArrayList<>();
  private final List<CompletableFuture<Void>> running = new ArrayList<>();
  private final Recorder latencyMicros = new Recorder(3);
  private volatile boolean stopping;

  CheckedLoad(Endpoint seed, int keys) throws IOException {
    for (int i = 0; i < CLIENTS; i++) {
      int share = (keys + i) / CLIENTS;
      clients.add(new Client(new PlainClient(seed), new WriteHistory(i, share)));
    }
  }

  /** Writes every key once. */
  void fill() throws IOException, InterruptedException {
    for (Client client : clients) {
      client.sweep(client.history::writeCommand, client.history::recordWrite);
    }
  }

  /** Reads every key back. */
  void verify() throws IOException, InterruptedException {
    for (Client client : clients) {
      client.sweep(client.history::readCommand, client.history::recordRead);
    }
  }

  void start() {
    for (Client client : clients) {
      Runnable work =
          () -> {
            while (!stopping) {
              latencyMicros.recordValue(client.timeOneOperation() / 1000);
            }
          };
      running.add(CompletableFuture.runAsync(work, Thread.ofPlatform().daemon()::start));
    }
  }

  void stop() {
    stopping = true;
    running.forEach(CompletableFuture::join);
  }

  /** The latencies since the last call, in microseconds, redirects included. */
  Histogram takeLatencies() {
    return latencyMicros.getIntervalHistogram();
  }

  long redirects() {
    return clients.stream().mapToLong(client -> client.server.redirects()).sum();
  }

  WriteHistory.Findings findings() {
    return clients.stream()
        .map(client -> client.history.findings())
        .reduce(WriteHistory.Findings::plus)
        .orElseThrow();
  }

  @Override
  public void close() throws IOException {
    stop();
    for (Client client : clients) {
      client.server.close();
    }
  }

  @FunctionalInterface
  private interface Check {
    void record(int key, Reply reply);
  }

  private record Client(PlainClient server, WriteHistory history) {
    void sweep(IntFunction<String[]> command, Check check)
        throws IOException, InterruptedException {
      for (int first = 0; first < history.size(); first += BATCH) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        int end = Math.min(first + BATCH, history.size());
        List<Reply> replies =
            server.pipeline(IntStream.range(first, end).mapToObj(command).toList());
        for (int key = first; key < end; key++) {
          check.record(key, replies.get(key - first));
        }
      }
    }

    /** Reads or writes one key, and gives the nanoseconds until the reply. */
    long timeOneOperation() {
      var random = ThreadLocalRandom.current();
      int key = random.nextInt(history.size());
      boolean write = random.nextBoolean();
      String[] command = write ? history.writeCommand(key) : history.readCommand(key);
      long start = System.nanoTime();
      Reply reply;
      try {
        reply = server.call(command);
      } catch (IOException e) {
        reply = new Reply.Failure(String.valueOf(e.getMessage()));
      }
      long elapsed = System.nanoTime() - start;
      Check check = write ? history::recordWrite : history::recordRead;
      check.record(key, reply);
      return elapsed;
    }
  }
}
