package io.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.remote.Redirect;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The least that a client can be: it follows MOVED and REDIRECT and never retries anything else, so
 * it hides nothing that a server does. A command's key is its second word.
 */
final class PlainClient implements Closeable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_REDIRECTS = 5;

  private final Endpoint[] owners = new Endpoint[KeySlot.COUNT];
  private final Map<Endpoint, RespClient> connections = new LinkedHashMap<>();
  private long redirects;

  PlainClient(Endpoint seed) throws IOException {
    Arrays.fill(owners, seed);
    Reply slots = connection(seed).call("CLUSTER", "SLOTS");
    // A standalone node refuses the question.
    if (!(slots instanceof Reply.Failure)) {
      for (SlotMap.Route shard : SlotMap.ofClusterSlots(slots, seed).shards()) {
        shard.slots().forEach(slot -> owners[slot] = shard.primary());
      }
    }
  }

  Reply call(String... command) throws IOException {
    return pipeline(List.<String[]>of(command)).getFirst();
  }

  /** Runs commands on different keys at once, and gives their replies in order. */
  List<Reply> pipeline(List<String[]> commands) throws IOException {
    try {
      for (String[] command : commands) {
        owner(command).send(command);
      }
      for (RespClient connection : connections.values()) {
        connection.flush();
      }
      var replies = new ArrayList<Reply>();
      for (String[] command : commands) {
        replies.add(owner(command).receive());
      }
      for (int i = 0; i < commands.size(); i++) {
        replies.set(i, follow(commands.get(i), replies.get(i)));
      }
      return replies;
    } catch (IOException e) {
      // Replies may still be on their way, so the next command starts on new connections.
      close();
      throw e;
    }
  }

  private Reply follow(String[] command, Reply first) throws IOException {
    Reply reply = first;
    for (int hops = 0; hops < MAX_REDIRECTS; hops++) {
      switch (Redirect.of(reply, owners[slot(command)]).orElse(null)) {
        case Redirect.Moved moved -> owners[moved.slot()] = moved.target();
        case Redirect.ToPrimary(Endpoint primary) -> {
          // Behind a gateway the address stays the same, and only a new connection leads elsewhere.
          close();
          Arrays.fill(owners, primary);
        }
        case null, default -> {
          return reply;
        }
      }
      redirects++;
      reply = owner(command).call(command);
    }
    return reply;
  }

  long redirects() {
    return redirects;
  }

  private static int slot(String[] command) {
    return KeySlot.of(command[1].getBytes(UTF_8));
  }

  private RespClient owner(String[] command) throws IOException {
    return connection(owners[slot(command)]);
  }

  private RespClient connection(Endpoint endpoint) throws IOException {
    RespClient connection = connections.get(endpoint);
    if (connection == null) {
      connection = RespClient.connect(endpoint, TIMEOUT);
      connections.put(endpoint, connection);
      connection.require("CLIENT", "CAPA", "redirect");
    }
    return connection;
  }

  @Override
  public void close() throws IOException {
    for (RespClient connection : connections.values()) {
      connection.close();
    }
    connections.clear();
  }
}
