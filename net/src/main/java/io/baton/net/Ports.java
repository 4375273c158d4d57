package io.baton.net;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A node's ports on the loopback address: one for clients and one for the cluster bus. */
public record Ports(int client, int bus) {
  public static final String HOST = "127.0.0.1";
  public static final int BUS_OFFSET = 10_000;

  // Both ports stay below 32768, where an outgoing connection could take one before its server
  // does.
  private static final int FIRST_CANDIDATE = 12_000;
  private static final int CANDIDATES = 10_000;

  /** A client port, with the bus at its usual distance. */
  public static Ports of(int client) {
    return new Ports(client, client + BUS_OFFSET);
  }

  /** Ports for this many nodes, all different and free just now. */
  public static List<Ports> free(int nodes) throws IOException {
    List<Ports> found =
        ThreadLocalRandom.current()
            .ints(CANDIDATES, FIRST_CANDIDATE, FIRST_CANDIDATE + CANDIDATES)
            .distinct()
            .mapToObj(Ports::of)
            .filter(ports -> isFree(ports.client) && isFree(ports.bus))
            .limit(nodes)
            .toList();
    if (found.size() < nodes) {
      throw new IOException("cannot find free ports on " + HOST);
    }
    return found;
  }

  /** Throws, naming the port and the cause, unless a server could listen on both. */
  public void requireFree() throws IOException {
    requireFree(client);
    requireFree(bus);
  }

  private static void requireFree(int port) throws IOException {
    try {
      new ServerSocket(port, 1, InetAddress.ofLiteral(HOST)).close();
    } catch (IOException e) {
      throw new IOException("cannot listen on " + HOST + ":" + port + ": " + e.getMessage(), e);
    }
  }

  public static boolean isFree(int port) {
    try {
      requireFree(port);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
