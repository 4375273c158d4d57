package io.baton.controller;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Group;
import io.baton.controller.raft.MemberFile;
import io.baton.protocol.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** How a member with an empty directory gets into a group: by founding it, or by being added. */
final class Enrolment {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ControllerOptions options;
  private final Endpoint self;
  private final List<Endpoint> others;

  Enrolment(ControllerOptions options, Endpoint self) {
    this.options = options;
    this.self = self;
    this.others =
        Stream.concat(Stream.ofNullable(options.join()), options.peers().stream())
            .filter(peer -> !peer.equals(self))
            .distinct()
            .toList();
  }

  /** A founder that finds its group running may have lost its disk, and so joins as a stranger. */
  MemberFile choose() throws IOException, InterruptedException {
    for (Endpoint other : others) {
      try (var client =
          new ControllerClient(
              List.of(other), options.token(), options.listening(), Duration.ZERO)) {
        Group group = client.group();
        if (group.established()) {
          return MemberFile.joiningLater(self, group.id());
        }
      } catch (IOException e) {
        if (other.equals(options.join())) {
          throw e;
        }
      }
    }
    if (options.join() != null) {
      throw new IOException(
          "cannot join " + options.join() + ": it is in no group that has ever had a leader");
    }
    return MemberFile.founding(
        self, Stream.concat(Stream.of(self), others.stream()).toList(), options.namesOthers());
  }

  /** Comes before this member listens, or it would answer in the name of the one it replaces. */
  void removePredecessor(MemberFile identity) throws IOException, InterruptedException {
    try (ControllerClient client = client()) {
      for (Group.Member member : client.group().members()) {
        if (member.address().equals(self) && !member.id().equals(identity.id())) {
          client.removeMember(self);
        }
      }
    }
  }

  void join(MemberFile identity) throws IOException, InterruptedException {
    try (ControllerClient client = client()) {
      client.addMember(new Group.Member(identity.id(), self));
    }
  }

  private ControllerClient client() throws IOException {
    if (others.isEmpty()) {
      throw new IOException(
          "the member in " + options.dir() + " has not joined its group yet; pass --join again");
    }
    return new ControllerClient(others, options.token(), options.listening(), PATIENCE);
  }
}
