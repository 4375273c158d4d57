package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One valkey-cli that reads commands from a pipe. It cannot pipeline, so it takes them in turn. */
final class ValkeyCli implements PlainClient {
  private final List<String> command;
  private final List<Process> processes = new ArrayList<>();
  private final PrintWriter in;
  private final BufferedReader out;
  private final String clientId;

  ValkeyCli(Endpoint address) {
    command =
        List.of(
            Peers.executable("valkey-cli").toString(),
            "-h",
            address.host(),
            "-p",
            "" + address.port());
    Process process = start();
    in = new PrintWriter(process.outputWriter(), true);
    out = process.inputReader();
    clientId = call("CLIENT ID", 1).getFirst();
  }

  @Override
  public long incr(String key) {
    return Long.parseLong(call("INCR " + key, 1).getFirst());
  }

  @Override
  public List<Long> pipeline(List<String> keys) {
    // It reconnects without a word.
    assertThat(call("CLIENT ID", 1)).containsExactly(clientId);
    return keys.stream().map(this::incr).toList();
  }

  @Override
  public List<Long> transaction(List<String> keys) {
    assertThat(call("MULTI", 1)).containsExactly("OK");
    keys.forEach(key -> assertThat(call("INCR " + key, 1)).containsExactly("QUEUED"));
    return call("EXEC", keys.size()).stream().map(Long::valueOf).toList();
  }

  @Override
  public void push(String list, String element) {
    assertThat(call("RPUSH " + list + " " + element, 1).getFirst()).containsOnlyDigits();
  }

  @Override
  public String pop(String list) {
    return call("BLPOP " + list + " 0", 2).getLast();
  }

  @Override
  public void publish(String channel, String message) {
    assertThat(call("PUBLISH " + channel + " " + message, 1).getFirst()).containsOnlyDigits();
  }

  @Override
  public void subscribe(String channel, Consumer<String> listener) {
    BufferedReader pushes = start("SUBSCRIBE", channel).inputReader();
    assertThat(read(pushes, 3)).containsExactly("subscribe", channel, "1");
    var _ =
        CompletableFuture.runAsync(
            () ->
                pushes
                    .lines()
                    .filter(line -> !line.equals("message") && !line.equals(channel))
                    .forEach(listener),
            Thread.ofPlatform().daemon()::start);
  }

  @Override
  public void close() {
    processes.forEach(Process::destroyForcibly);
  }

  private Process start(String... arguments) {
    try {
      processes.add(
          new ProcessBuilder(Stream.concat(command.stream(), Stream.of(arguments)).toList())
              .redirectErrorStream(true)
              .start());
      return processes.getLast();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> call(String line, int replyLines) {
    in.println(line);
    return read(out, replyLines);
  }

  private static List<String> read(BufferedReader reader, int lines) {
    return reader.lines().limit(lines).toList();
  }
}
