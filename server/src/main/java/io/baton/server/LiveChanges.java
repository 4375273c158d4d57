package io.baton.server;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.BIND;
import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.SecurityDirectives.TLS_PORT;

import io.baton.node.Node;
import io.baton.node.config.ConfigException;
import io.baton.node.config.Directive;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** Carries out what a CONFIG SET asks of ports, certificates and files: all of it, or none. */
final class LiveChanges {
  private final Settings settings;
  private final Node node;
  private final NodeTls tls;
  private final NodePorts ports;
  private final Logger log;
  private final Path firstDir;

  LiveChanges(Node node, NodeTls tls, NodePorts ports, Logger log) {
    this.settings = node.settings();
    this.node = node;
    this.tls = tls;
    this.ports = ports;
    this.log = log;
    this.firstDir = settings.get(DIR);
  }

  /** Takes the settings as they are to be, and the directives that were named. */
  void apply(Settings next, Set<Directive<?>> named) {
    boolean inGroup = !node.isClustered() && node.group().isMember();
    require(
        !inGroup || next.peerPort() == settings.peerPort(),
        "the members of its group know this node by its port");
    checkFiles(next, inGroup);
    NodeTls.Contexts contexts = tls.current();
    try {
      if (named.stream().anyMatch(directive -> directive.name().startsWith("tls-"))
          || next.encryptsReplication() != settings.encryptsReplication()) {
        contexts = tls.load(next);
      }
    } catch (IOException e) {
      throw refusal("Unable to update TLS configuration: " + e.getMessage());
    }
    try {
      changeSockets(next, named);
    } catch (IOException e) {
      restoreSockets(named);
      throw refusalToListen(named, e);
    }
    tls.use(contexts);
  }

  /**
   * The cluster file, the group file and the append-only file stay where they are, and a restart
   * must find them.
   */
  private void checkFiles(Settings next, boolean inGroup) {
    Path dir = next.get(DIR);
    if (!dir.equals(settings.get(DIR))) {
      require(Files.isDirectory(dir), dir + " is not a directory");
      require(
          !node.isClustered() && !inGroup, "dir holds this node's place in its cluster or group");
    }
    require(
        !next.get(APPENDONLY) || dir.equals(firstDir),
        "the append-only file can only be in " + firstDir + " until a restart");
    require(
        next.dataFile().equals(settings.dataFile()) || !node.saver().isSaving(),
        "a save is in progress");
  }

  private void changeSockets(Settings to, Set<Directive<?>> named) throws IOException {
    if (named.contains(ProcessDirectives.TCP_KEEPALIVE)
        || named.contains(ProcessDirectives.BIND_SOURCE_ADDR)) {
      ports.configure(to);
    }
    if (Stream.of(BIND, PORT, TLS_PORT).anyMatch(named::contains)) {
      ports.moveTo(to);
    }
  }

  private void restoreSockets(Set<Directive<?>> named) {
    try {
      changeSockets(settings, named);
    } catch (IOException e) {
      log.warn("Could not go back to the earlier ports: {}", e.getMessage());
    }
  }

  private static void require(boolean condition, String cause) {
    if (!condition) {
      throw refusal(cause);
    }
  }

  private static ConfigException refusalToListen(Set<Directive<?>> named, IOException cause) {
    return Stream.of(PORT, TLS_PORT)
        .filter(named::contains)
        .findFirst()
        .map(
            port ->
                new ConfigException(
                    "CONFIG SET failed (possibly related to argument '%s') - Unable to listen on this port: %s"
                        .formatted(port.name(), cause.getMessage())))
        .orElseGet(() -> refusal("Unable to listen as asked: " + cause.getMessage()));
  }

  private static ConfigException refusal(String cause) {
    return new ConfigException("CONFIG SET failed - " + cause);
  }
}
