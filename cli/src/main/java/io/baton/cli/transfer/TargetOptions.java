package io.baton.cli.transfer;

import io.baton.cli.access.AccessOptions;
import io.baton.runtime.Endpoint;
import io.baton.transfer.ImportTarget;
import java.io.IOException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code baton import} and {@code baton restore} may do to their target. */
final class TargetOptions {
  @Option(
      names = "--merge",
      description = "Allow a target that has keys. Those of the same name are replaced.")
  boolean merge;

  @Option(names = "--verify", description = "Compare every key at the end.")
  boolean verify;

  @Mixin final AccessOptions access = new AccessOptions();

  ImportTarget at(Endpoint node) throws IOException {
    return new ImportTarget(node, access.read(), merge, verify);
  }
}
