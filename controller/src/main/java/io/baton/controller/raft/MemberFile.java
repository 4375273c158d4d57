package io.baton.controller.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Json;
import io.baton.net.PrivateFiles;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Who a member is, kept beside its log.
 *
 * @param founders the members that the group began with; empty for one that joined it later
 * @param shared whether it was ever started as one of several, and so listens to others
 * @param admitted whether it is past its first start
 */
public record MemberFile(
    String group,
    String id,
    List<ControllerGroup.Peer> founders,
    boolean shared,
    boolean admitted) {
  private static final String NAME = "member.json";

  /** Every founder comes to the same group and IDs, given the same addresses. */
  public static MemberFile founding(Endpoint self, Collection<Endpoint> addresses, boolean shared) {
    List<ControllerGroup.Peer> founders =
        addresses.stream()
            .map(address -> new ControllerGroup.Peer(idOf(address), address))
            .sorted(Comparator.comparing(ControllerGroup.Peer::id))
            .toList();
    String ids = founders.stream().map(ControllerGroup.Peer::id).collect(joining(","));
    UUID group =
        founders.size() == 1 ? UUID.randomUUID() : UUID.nameUUIDFromBytes(ids.getBytes(UTF_8));
    return new MemberFile(group.toString(), idOf(self), founders, shared, false);
  }

  /** It has a new ID, since it remembers none of the votes of a lost member at its address. */
  public static MemberFile joiningLater(Endpoint self, String group) {
    return new MemberFile(group, idOf(self) + "_" + UUID.randomUUID(), List.of(), true, false);
  }

  private static String idOf(Endpoint address) {
    return address.toString().replaceAll("[^\\w.-]", "_");
  }

  public static Optional<MemberFile> read(Path dir) throws IOException {
    Path file = dir.resolve(NAME);
    if (!Files.exists(file)) {
      requireNoLog(dir);
      return Optional.empty();
    }
    try {
      return Optional.of(Json.readStored(Files.readAllBytes(file), MemberFile.class));
    } catch (IOException e) {
      throw new IOException("cannot use " + file + ": " + e.getMessage(), e);
    }
  }

  /** Starting afresh beside a log would silently give up its jobs. */
  private static void requireNoLog(Path dir) throws IOException {
    if (!Files.isDirectory(dir)) {
      return;
    }
    try (DirectoryStream<Path> groups = Files.newDirectoryStream(dir, "*-*-*-*-*")) {
      for (Path group : groups) {
        if (Files.exists(group.resolve("current").resolve("raft-meta"))) {
          throw new IOException(
              "%s holds a log, but no %s to say whose it is; put that file back, or empty the directory to start afresh"
                  .formatted(dir, NAME));
        }
      }
    }
  }

  public MemberFile asAdmitted(boolean nowShared) {
    return new MemberFile(group, id, founders, shared || nowShared, true);
  }

  public void write(Path dir) throws IOException {
    PrivateFiles.replace(PrivateFiles.createDirectories(dir).resolve(NAME), Json.writeStored(this));
  }
}
