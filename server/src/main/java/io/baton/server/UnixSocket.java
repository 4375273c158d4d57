package io.baton.server;

import static io.baton.node.config.ProcessDirectives.UNIXSOCKET;
import static io.baton.node.config.ProcessDirectives.UNIXSOCKETGROUP;
import static io.baton.node.config.ProcessDirectives.UNIXSOCKETPERM;

import io.baton.net.EventLoop;
import io.baton.net.ServerPort;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.UserPrincipalNotFoundException;

/** Makes a node's Unix socket. */
final class UnixSocket {
  private UnixSocket() {}

  static ServerPort open(EventLoop loop, Settings settings) throws IOException {
    Path path = settings.get(Directives.DIR).resolve(settings.get(UNIXSOCKET));
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      removeStale(path);
    }
    ServerPort socket = ServerPort.bind(loop, path);
    String group = settings.get(UNIXSOCKETGROUP);
    try {
      if (!group.isEmpty()) {
        Files.setAttribute(
            path,
            "posix:group",
            path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(group));
      }
      if (settings.get(UNIXSOCKETPERM) != 0) {
        Files.setAttribute(path, "unix:mode", settings.get(UNIXSOCKETPERM));
      }
    } catch (UserPrincipalNotFoundException e) {
      throw new IOException("unixsocketgroup " + group + " is not a group", e);
    }
    return socket;
  }

  /** A server that was killed leaves its socket behind. */
  private static void removeStale(Path path) throws IOException {
    var address = UnixDomainSocketAddress.of(path);
    if (!Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
        .isOther()) {
      throw new IOException("cannot listen on " + path + ": a file that is not a socket is there");
    }
    try {
      SocketChannel.open(address).close();
    } catch (ConnectException e) {
      Files.delete(path);
      return;
    }
    throw new IOException("cannot listen on " + path + ": another server does");
  }
}
