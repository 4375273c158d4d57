package io.baton.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongFunction;

/** Sends commands in pipelines, as fast as a node takes them, until it is closed. */
final class Repeater implements AutoCloseable {
  private static final int PIPELINE = 20;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<Long> end;
  private volatile boolean stopped;

  /** The function is given the command's number. */
  Repeater(RespClient node, LongFunction<String[]> command) {
    end = thread.submit(() -> run(node, command));
  }

  private long run(RespClient node, LongFunction<String[]> command) throws IOException {
    long sent = 0;
    while (!stopped) {
      for (int i = 0; i < PIPELINE; i++) {
        node.send(command.apply(sent++));
      }
      for (int i = 0; i < PIPELINE; i++) {
        assertThat(node.receive()).isNotInstanceOf(Reply.Failure.class);
      }
    }
    return sent;
  }

  @Override
  public void close() {
    stopped = true;
    thread.close();
    assertThat(end.resultNow()).isPositive();
  }
}
