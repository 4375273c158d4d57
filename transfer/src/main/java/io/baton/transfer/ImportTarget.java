package io.baton.transfer;

import io.baton.net.Access;
import io.baton.runtime.Endpoint;
import java.io.IOException;

/**
 * Where an import or a restore writes, and what it may do there.
 *
 * @param node any node of the target
 * @param merge whether the target may have keys. Those of the same name are replaced
 * @param verify whether every key is compared at the end
 */
public record ImportTarget(Endpoint node, Access access, boolean merge, boolean verify) {
  /** Asks the target for its shards, and throws if it has keys that it may not have. */
  Deployment inspect() throws IOException {
    Deployment target = Deployment.of(node, access);
    if (!merge && !target.databases().isEmpty()) {
      throw new IOException(node + " is not empty; flush it, or pass --merge");
    }
    return target;
  }
}
