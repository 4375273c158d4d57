package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.function.IntFunction;

/** Fills values as fast as a server takes them: many elements in a command, deeply pipelined. */
final class Filler {
  private static final int ELEMENTS_PER_COMMAND = 1000;

  /** The replies of so many commands fit in a socket's buffer. */
  private static final int PIPELINE = 2000;

  private Filler() {}

  /** Gives each of so many numbered keys the elements numbered from 0 up to {@code elements}. */
  static void fill(
      NodeProcess owner, DataType type, IntFunction<String> names, int keys, int elements)
      throws IOException {
    try (RespClient client = owner.connect()) {
      int owed = 0;
      for (int key = 0; key < keys; key++) {
        for (int from = 0; from < elements; from += ELEMENTS_PER_COMMAND) {
          int to = Math.min(elements, from + ELEMENTS_PER_COMMAND);
          for (String[] command : type.add(names.apply(key), from, to)) {
            client.send(command);
            owed++;
          }
          // Half stay unanswered, so that the server has work while the next are made.
          if (owed >= PIPELINE) {
            receive(client, owed - PIPELINE / 2, owner);
            owed = PIPELINE / 2;
          }
        }
      }
      receive(client, owed, owner);
    }
  }

  static void receive(RespClient client, int replies, NodeProcess owner) throws IOException {
    for (int i = 0; i < replies; i++) {
      if (client.receive() instanceof Reply.Failure(String message)) {
        throw new IOException(owner + " refused a write: " + message);
      }
    }
  }
}
