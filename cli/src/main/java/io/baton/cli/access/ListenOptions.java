package io.baton.cli.access;

import io.baton.net.Access;
import io.baton.net.Tls;
import io.baton.runtime.ClientProof;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The access options of a program that is also a server. */
public final class ListenOptions {
  @Mixin final AccessOptions access = new AccessOptions();

  @Option(names = "--listen-tls", description = "Serve TLS only, with --cert and --key.")
  boolean listens;

  @Option(
      names = "--tls-auth-clients",
      paramLabel = "CHOICE",
      description = "Whether its clients need a certificate: yes (default), no or optional.")
  ClientProof proof = ClientProof.YES;

  /** Both sides of a server. */
  public record Sides(Access nodes, @Nullable Tls listening) {}

  /** See {@link AccessOptions#read(String)}. */
  public Sides read(String ownVariable) throws IOException {
    Tls listening = listens ? access.tls.forListening().asking(proof) : null;
    return new Sides(access.read(ownVariable), listening);
  }
}
