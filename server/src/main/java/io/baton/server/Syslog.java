package io.baton.server;

import io.baton.net.LocalDatagram;
import io.baton.node.config.LogLevel;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.Settings;
import java.io.IOException;

/** Sends entries of the log to the machine's syslog as well. */
record Syslog(String socket, String ident, int facility) {
  static Syslog of(Settings settings, String socket) {
    return new Syslog(
        socket,
        settings.get(ProcessDirectives.SYSLOG_IDENT),
        settings.get(ProcessDirectives.SYSLOG_FACILITY).code());
  }

  void send(LogLevel level, String message) {
    int severity =
        switch (level) {
          case DEBUG -> 7;
          case VERBOSE -> 6;
          case NOTICE -> 5;
          case WARNING, NOTHING -> 4;
        };
    try {
      LocalDatagram.send(
          socket,
          "<%s>%s[%s]: %s"
              .formatted(facility * 8 + severity, ident, ProcessHandle.current().pid(), message));
    } catch (IOException e) {
      // The entry is in the node's own log too, and a node must not wait for syslog.
    }
  }
}
