package io.baton.cluster.file;

/** The cluster file cannot be used. The message is one line, and names the line at fault. */
public final class ClusterFileException extends Exception {
  ClusterFileException(int line, String problem) {
    super("line " + line + ": " + problem);
  }
}
