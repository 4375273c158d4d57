package io.baton.controller;

import io.baton.net.Access;
import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run one member.
 *
 * @param peers the APIs of the members that found the group together, with or without this one
 * @param join any member of a group that already runs
 * @param token what clients and other members must know, or empty for none
 * @param listening the TLS of the API and between members, if any
 */
public record ControllerOptions(
    Path dir,
    String bind,
    int port,
    List<Endpoint> peers,
    @Nullable Endpoint join,
    String token,
    int entriesPerSnapshot,
    Access nodes,
    @Nullable Tls listening,
    SentinelOptions sentinel) {
  public static final String DEFAULT_BIND = "127.0.0.1";
  public static final int DEFAULT_PORT = 7380;
  public static final int ENTRIES_PER_SNAPSHOT = 1024;

  /**
   * Where the member speaks Sentinel's protocol.
   *
   * @param port 0 for nowhere
   * @param password what clients must give there, or empty
   */
  public record SentinelOptions(int port, String password) {
    public static final SentinelOptions NONE = new SentinelOptions(0, "");

    @Override
    public String toString() {
      return "port " + port;
    }
  }

  /** Without a password or TLS. */
  public ControllerOptions(
      Path dir,
      String bind,
      int port,
      List<Endpoint> peers,
      @Nullable Endpoint join,
      String token,
      int entriesPerSnapshot) {
    this(
        dir,
        bind,
        port,
        peers,
        join,
        token,
        entriesPerSnapshot,
        Access.OPEN,
        null,
        SentinelOptions.NONE);
  }

  /** A lone controller on the loopback address. */
  public static ControllerOptions lone(Path dir, int port) {
    return new ControllerOptions(
        dir, DEFAULT_BIND, port, List.of(), null, "", ENTRIES_PER_SNAPSHOT);
  }

  public ControllerOptions with(SentinelOptions wanted) {
    return new ControllerOptions(
        dir, bind, port, peers, join, token, entriesPerSnapshot, nodes, listening, wanted);
  }

  boolean namesOthers() {
    return !peers.isEmpty() || join != null;
  }

  public static void requirePort(int port) throws IOException {
    if (port < 1 || port > 65_535) {
      throw new IOException("--port must be between 1 and 65535");
    }
  }

  public static boolean isLoopback(String bind) throws IOException {
    return resolve(bind).isLoopbackAddress();
  }

  private static InetAddress resolve(String bind) throws IOException {
    try {
      return InetAddress.getByName(bind);
    } catch (UnknownHostException e) {
      throw new IOException("--bind " + bind + " is not an address of this machine", e);
    }
  }

  /** Checks the options, and gives the address to listen on. */
  InetAddress bindAddress() throws IOException {
    requirePort(port);
    if (sentinel.port < 0 || sentinel.port > 65_535) {
      throw new IOException("--sentinel-port must be between 1 and 65535");
    }
    if (Files.exists(dir) && !Files.isDirectory(dir)) {
      throw new IOException(dir + " is not a directory");
    }
    InetAddress address = resolve(bind);
    if (!address.isLoopbackAddress() && token.isEmpty()) {
      throw new IOException(
          "listening on "
              + bind
              + " needs a token; put one in a file and pass --token-file, or set"
              + " BATON_CONTROLLER_TOKEN");
    }
    if (nodes.hasCredentials() && token.isEmpty()) {
      throw new IOException(
          "a controller shows its credentials to any node that a plan names, so it needs a token");
    }
    return address;
  }

  /** This member's address as the others know it: its entry among the peers, if it has one. */
  Endpoint self() throws IOException {
    InetAddress bound = bindAddress();
    for (Endpoint peer : peers) {
      if (peer.port() == port && isAt(peer.host(), bound)) {
        return peer;
      }
    }
    if (bound.isAnyLocalAddress() && namesOthers()) {
      throw new IOException(
          "with --bind " + bind + ", --peers must list this member's own address too");
    }
    return new Endpoint(bound.isAnyLocalAddress() ? DEFAULT_BIND : bind, port);
  }

  private static boolean isAt(String host, InetAddress bound) throws IOException {
    try {
      InetAddress address = InetAddress.getByName(host);
      return bound.isAnyLocalAddress()
          ? NetworkInterface.getByInetAddress(address) != null
          : address.equals(bound);
    } catch (UnknownHostException e) {
      return false; // A member whose name does not resolve yet is some other one.
    }
  }
}
