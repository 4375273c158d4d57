package io.baton.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.KeySlot;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.KnownError;
import io.baton.remote.Redirect;
import io.baton.remote.blocking.ErrorReplyException;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Pipelined connections to the primaries of a server or cluster, for one thread. Commands in one
 * slot keep their order. An error reply ends the work, except for MOVED, and in reading ASK, which
 * are followed.
 */
final class PrimaryConnections implements Closeable {
  private static final int MAX_QUEUED_COMMANDS = 1024;
  private static final int MAX_QUEUED_BYTES = 4 << 20;
  private static final int MAX_REDIRECTIONS = 16;
  private static final String SCAN_COUNT = "500";

  private final boolean importing;
  private final Map<Endpoint, Pipe> pipes = new LinkedHashMap<>();
  private final Endpoint[] owners = new Endpoint[KeySlot.COUNT];
  private final Deployment deployment;
  private int queuedCommands;
  private long queuedBytes;

  /** Takes a reply. */
  interface Receiver {
    Receiver NOBODY = _ -> {};

    void take(Reply reply) throws IOException;
  }

  /** Takes a page of keys. */
  interface KeyReceiver {
    void take(List<byte[]> keys) throws IOException;
  }

  private record Sent(int database, List<byte[]> command, Receiver receiver) {}

  private PrimaryConnections(Deployment deployment, boolean importing) {
    this.deployment = deployment;
    this.importing = importing;
    deployment
        .shards()
        .forEach(shard -> shard.slots().forEach(slot -> owners[slot] = shard.primary()));
  }

  static PrimaryConnections forReading(Deployment deployment) {
    return new PrimaryConnections(deployment, false);
  }

  /** While these connections are open, a Baton node leaves expiry to the source. */
  static PrimaryConnections forImporting(Deployment deployment) {
    return new PrimaryConnections(deployment, true);
  }

  static List<byte[]> command(Object... words) {
    return Stream.of(words)
        .map(word -> word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8))
        .toList();
  }

  /** Whether every primary leaves expiry to an import. Redis cannot, and Valkey must be told to. */
  static boolean canSuspendExpiry(Deployment deployment) throws IOException {
    try (PrimaryConnections probe = forImporting(deployment)) {
      return probe.callAll(command("CLIENT", "IMPORT-SOURCE", "ON")).stream()
          .noneMatch(Reply.Failure.class::isInstance);
    }
  }

  /** Whether one command may have all these keys. */
  boolean takesTogether(int database, Stream<byte[]> keys) throws IOException {
    return !deployment.clustered()
        || isWhole(database)
        || keys.map(KeySlot::of).distinct().count() == 1;
  }

  boolean hasOnlyOneDatabase() {
    return deployment.only().isPresent();
  }

  Set<Integer> databases() throws IOException {
    drain();
    return deployment.refreshed().databases();
  }

  /** Queues a command for the owner of a key. */
  void send(int database, byte[] key, List<byte[]> command, Receiver receiver) throws IOException {
    queue(
        owners[deployment.layout().slotOf(deployment.numberOf(database), key)],
        new Sent(database, command, receiver));
    if (queuedCommands >= MAX_QUEUED_COMMANDS || queuedBytes >= MAX_QUEUED_BYTES) {
      drain();
    }
  }

  void send(int database, byte[] key, List<byte[]> command) throws IOException {
    send(database, key, command, Receiver.NOBODY);
  }

  /** Runs a command on every primary, after all that is queued. The replies may be errors. */
  List<Reply> callAll(List<byte[]> command) throws IOException {
    return call(primaries(), 0, command);
  }

  /** The same, for a command that must succeed. */
  void requireAll(List<byte[]> command) throws IOException {
    require(callAll(command), command);
  }

  /** Runs a command without keys wherever a database is. It must succeed. */
  void requireIn(int database, List<byte[]> command) throws IOException {
    require(call(primariesOf(database), database, command), command);
  }

  /** Walks all keys of a database. One may come twice. */
  void scan(int database, KeyReceiver receiver) throws IOException {
    for (Endpoint node : primariesOf(database)) {
      String cursor = "0";
      do {
        drain();
        List<byte[]> scan = command("SCAN", cursor, "COUNT", SCAN_COUNT);
        List<Reply> page = accepted(node, scan, pipe(node).call(database, scan)).asList();
        cursor = page.getFirst().asText();
        receiver.take(page.getLast().asList().stream().map(PrimaryConnections::bytesOf).toList());
      } while (!cursor.equals("0"));
    }
  }

  /** Waits for the replies to all that is queued. */
  void drain() throws IOException {
    for (int round = 0; queuedCommands > 0; round++) {
      if (round > MAX_REDIRECTIONS) {
        throw new IOException("the nodes do not agree on who owns a slot");
      }
      queuedCommands = 0;
      queuedBytes = 0;
      List<Map.Entry<Redirect, Sent>> moved = new ArrayList<>();
      for (Pipe pipe : pipes.values()) {
        pipe.client.flush();
      }
      for (Pipe pipe : pipes.values()) {
        receiveAll(pipe, moved);
      }
      for (Map.Entry<Redirect, Sent> again : moved) {
        follow(again.getKey(), again.getValue());
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Pipe pipe : pipes.values()) {
      pipe.client.close();
    }
  }

  static byte[] bytesOf(Reply reply) {
    return ((Reply.Bulk) reply).bytes();
  }

  private void receiveAll(Pipe pipe, List<Map.Entry<Redirect, Sent>> moved) throws IOException {
    for (Sent sent = pipe.unanswered.poll(); sent != null; sent = pipe.unanswered.poll()) {
      Reply reply = pipe.client.receive();
      Redirect redirect = Redirect.of(reply, pipe.node).orElse(null);
      if (redirect instanceof Redirect.Moved(int slot, Endpoint owner)) {
        owners[slot] = owner;
        moved.add(Map.entry(redirect, sent));
      } else if (redirect instanceof Redirect.Ask && !importing) {
        moved.add(Map.entry(redirect, sent));
      } else {
        sent.receiver.take(accepted(pipe.node, sent.command, reply));
      }
    }
  }

  private void follow(Redirect redirect, Sent sent) throws IOException {
    if (redirect instanceof Redirect.Moved moved) {
      queue(owners[moved.slot()], sent);
    } else {
      queue(redirect.target(), new Sent(sent.database, command("ASKING"), Receiver.NOBODY));
      queue(redirect.target(), sent);
    }
  }

  private void queue(Endpoint node, Sent sent) throws IOException {
    Pipe pipe = pipe(node);
    pipe.select(sent.database);
    pipe.send(sent);
    queuedCommands++;
    for (byte[] word : sent.command) {
      queuedBytes += word.length;
    }
  }

  private List<Reply> call(Set<Endpoint> nodes, int database, List<byte[]> command)
      throws IOException {
    drain();
    List<Reply> replies = new ArrayList<>();
    for (Endpoint node : nodes) {
      replies.add(pipe(node).call(database, command));
    }
    return replies;
  }

  private static void require(List<Reply> replies, List<byte[]> command) throws IOException {
    for (Reply reply : replies) {
      if (reply instanceof Reply.Failure error) {
        throw new IOException(
            "the target refused " + describe(command) + ": " + KnownError.explain(error));
      }
    }
  }

  private boolean isWhole(int database) throws IOException {
    return deployment.layout().isWhole(deployment.numberOf(database));
  }

  private Set<Endpoint> primariesOf(int database) throws IOException {
    int slot = DatabaseLayout.slotOfWhole(deployment.numberOf(database));
    return isWhole(database) ? Set.of(deployment.refreshed().primaryOf(slot)) : primaries();
  }

  private Set<Endpoint> primaries() throws IOException {
    Set<Endpoint> now = new LinkedHashSet<>();
    deployment.refreshed().shards().forEach(shard -> now.add(shard.primary()));
    return now;
  }

  private Pipe pipe(Endpoint node) throws IOException {
    Pipe pipe = pipes.get(node);
    if (pipe == null) {
      pipe = new Pipe(node);
      pipes.put(node, pipe);
      if (importing) {
        pipe.suspendExpiry();
      }
    }
    return pipe;
  }

  private static Reply accepted(Endpoint node, List<byte[]> command, Reply reply)
      throws IOException {
    if (reply instanceof Reply.Failure error) {
      throw new ErrorReplyException(node, describe(command), error);
    }
    return reply;
  }

  private static String describe(List<byte[]> command) {
    return command.stream().limit(2).map(Wording::quote).collect(Collectors.joining(" "));
  }

  private final class Pipe {
    private final Endpoint node;
    private final RespClient client;
    private final Queue<Sent> unanswered = new ArrayDeque<>();
    private int selected;
    private int highestSelected;

    Pipe(Endpoint node) throws IOException {
      this.node = node;
      this.client = deployment.connect(node);
    }

    /**
     * Redis lacks the command, and Valkey refuses it unless import-mode is on; the import goes on
     * without. A user who merely lacks the right would lose keys for no good reason.
     */
    void suspendExpiry() throws IOException {
      if (client.call("CLIENT", "IMPORT-SOURCE", "ON") instanceof Reply.Failure error
          && error.code() == ErrorCode.NOPERM) {
        throw new IOException(
            node
                + " refused CLIENT IMPORT-SOURCE, without which keys could expire there before"
                + " their renewals arrive; give the user +client|import-source ("
                + error.message()
                + ")");
      }
    }

    /** A database is checked before it is used, or what follows would land in another. */
    void select(int wanted) throws IOException {
      int number = deployment.numberOf(wanted);
      if (number == selected) {
        return;
      }
      if (number > highestSelected) {
        deployment.requireDatabase(wanted, node);
        highestSelected = number;
      }
      selected = number;
      send(new Sent(wanted, command("SELECT", number), Receiver.NOBODY));
    }

    void send(Sent sent) throws IOException {
      client.send(sent.command);
      unanswered.add(sent);
    }

    Reply call(int wanted, List<byte[]> command) throws IOException {
      select(wanted);
      receiveAll(this, List.of());
      client.send(command);
      return client.receive();
    }
  }
}
