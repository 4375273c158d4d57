package io.baton.protocol.command;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The groups by which access to commands is granted, in the order that COMMAND lists them. */
public enum AclCategory {
  KEYSPACE,
  READ,
  WRITE,
  SET,
  SORTEDSET,
  LIST,
  HASH,
  STRING,
  BITMAP,
  HYPERLOGLOG,
  GEO,
  STREAM,
  PUBSUB,
  ADMIN,
  FAST,
  SLOW,
  BLOCKING,
  DANGEROUS,
  CONNECTION,
  TRANSACTION,
  SCRIPTING;

  /** The category with this name, in any letter case. */
  public static Optional<AclCategory> named(String name) {
    return Stream.of(values()).filter(each -> each.name().equalsIgnoreCase(name)).findFirst();
  }

  public List<CommandSpec> commands() {
    return CommandSpecs.ALL.stream().filter(spec -> spec.categories().contains(this)).toList();
  }
}
