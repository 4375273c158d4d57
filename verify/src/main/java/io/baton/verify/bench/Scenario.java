package io.baton.verify.bench;

import java.io.IOException;
import java.nio.file.Path;

/** One experiment, which runs the same way on every server. */
interface Scenario {
  /** What is done, with its sizes, to stand above the table. */
  String description();

  /** Runs one round on fresh processes in an empty directory, and adds what it measured. */
  void run(Contender contender, Path dir, Results results) throws IOException, InterruptedException;
}
