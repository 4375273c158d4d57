package io.baton.transfer;

import io.baton.net.Access;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.OptionalInt;

/**
 * Where an import or a restore writes, and what it may do there.
 *
 * @param node any node of the target
 * @param merge whether the target may have keys. Those of the same name are replaced
 * @param verify whether every key is compared at the end
 * @param database the one that takes the source's database 0, if the others are to stay untouched
 */
public record ImportTarget(
    Endpoint node, Access access, boolean merge, boolean verify, OptionalInt database) {
  /** Each database goes to the one of its number. */
  public ImportTarget(Endpoint node, Access access, boolean merge, boolean verify) {
    this(node, access, merge, verify, OptionalInt.empty());
  }

  public ImportTarget into(int only) {
    return new ImportTarget(node, access, merge, verify, OptionalInt.of(only));
  }

  /** Asks the target for its shards, and throws if it has keys that it may not have. */
  Deployment inspect() throws IOException {
    Deployment target = Deployment.of(node, access).narrowedTo(database);
    if (!merge && !target.databases().isEmpty()) {
      throw new IOException(
          (database.isPresent() ? "database " + database.getAsInt() + " of " : "")
              + node
              + " is not empty; flush it, or pass --merge");
    }
    return target;
  }
}
