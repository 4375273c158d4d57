package io.baton.controller;

import static java.util.stream.Collectors.joining;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.raft.MemberFile;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a member with an empty directory gets into a group: by founding it, or by being added. */
final class MemberBootstrap {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

  private final ControllerOptions options;
  private final Endpoint self;
  private final List<Endpoint> others;
  private volatile String failure = "";

  MemberBootstrap(ControllerOptions options, Endpoint self) {
    this.options = options;
    this.self = self;
    this.others =
        Stream.concat(Stream.ofNullable(options.join()), options.peers().stream())
            .filter(peer -> !peer.equals(self))
            .distinct()
            .toList();
  }

  /**
   * Asks the others once, and gives this member's identity if their answers settle it.
   *
   * <p>An empty directory may be a lost disk. A founder's identity follows from its address, so
   * such a member would come back under its old name without its votes or its log, and could help
   * to elect a leader that lacks committed entries. So it founds the group only when <i>every</i>
   * other founder says that there has been no election. If any knows of one, it joins under a new
   * name.
   */
  Optional<MemberFile> choose() throws IOException, InterruptedException {
    List<Endpoint> unanswered = new ArrayList<>();
    for (Endpoint other : others) {
      try (var client =
          new ControllerClient(
              List.of(other), options.token(), options.listening(), Duration.ZERO)) {
        ControllerGroup group = client.group();
        if (group.established()) {
          failure = "this member is joining its group";
          return Optional.of(MemberFile.joiningLater(self, group.id()));
        }
      } catch (IOException e) {
        if (other.equals(options.join())) {
          throw e;
        }
        unanswered.add(other);
      }
    }
    if (options.join() != null) {
      throw new IOException(
          "cannot join " + options.join() + ": it is in no group that has ever had a leader");
    }
    if (!unanswered.isEmpty()) {
      failure =
          "this member has an empty directory, and waits for %s to say whether the group is new"
              .formatted(unanswered.stream().map(Endpoint::toString).collect(joining(", ")));
      return Optional.empty();
    }
    failure = "this member is founding its group";
    return Optional.of(MemberFile.founding(self, founders(), options.namesOthers()));
  }

  /** Polls the other members until {@link #choose} gives an identity. */
  MemberFile awaitChoice() throws IOException, InterruptedException {
    Optional<MemberFile> identity = choose();
    for (Duration pause = FIRST_PAUSE; identity.isEmpty(); identity = choose()) {
      Thread.sleep(pause);
      pause = Collections.min(List.of(pause.plus(FIRST_PAUSE), LONGEST_PAUSE));
    }
    return identity.get();
  }

  /** Why this member cannot serve yet. */
  String whyNotReady() {
    return failure;
  }

  /** The group as this member describes it until it has a log. */
  ControllerGroup unformedGroup() {
    return new ControllerGroup(
        "", false, null, MemberFile.founding(self, founders(), true).founders());
  }

  private List<Endpoint> founders() {
    return Stream.concat(Stream.of(self), others.stream()).toList();
  }

  /**
   * Removes the lost member that had this address. This must happen before the Raft port opens, or
   * this member would receive that one's messages.
   */
  void removePredecessor(MemberFile identity) throws IOException, InterruptedException {
    try (ControllerClient client = client()) {
      for (ControllerGroup.Peer member : client.group().members()) {
        if (member.address().equals(self) && !member.id().equals(identity.id())) {
          client.removeMember(self);
        }
      }
    }
  }

  void join(MemberFile identity) throws IOException, InterruptedException {
    try (ControllerClient client = client()) {
      client.addMember(new ControllerGroup.Peer(identity.id(), self));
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
