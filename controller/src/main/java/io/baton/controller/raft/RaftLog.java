package io.baton.controller.raft;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Entry;
import io.baton.controller.model.Json;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.State;
import io.baton.net.PrivateFiles;
import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage.StartupOption;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;

/** One member's copy of the log. Any thread may use it. */
public final class RaftLog implements AutoCloseable {
  public static final long NOT_LEADING = -1;

  private static final int PORT_OFFSET = 10_000;
  private static final int MAX_PORT = 65_535;
  private static final int MAX_MEMBERS = 9;

  private final MemberFile identity;
  private final Endpoint address;
  private final RaftStateMachine machine;
  private final RaftServer server;
  private final RaftServer.Division division;
  private final ClientId client = ClientId.randomId();
  private final AtomicLong calls = new AtomicLong();

  /**
   * Where a member keeps its log and is reached.
   *
   * @param address of its API, as other members know it
   * @param bind where it listens to them
   * @param token what they must prove that they know, or empty for nothing
   */
  public record Place(
      Path dir,
      Endpoint address,
      String bind,
      int entriesPerSnapshot,
      String token,
      @Nullable Tls tls) {}

  /** Opens or creates the log. The callback hears, on any thread, if it becomes unusable. */
  public RaftLog(MemberFile identity, Place place, Consumer<String> onFailure) throws IOException {
    this.identity = identity;
    this.address = place.address;
    this.machine = new RaftStateMachine(onFailure);
    RaftGroupId group = RaftGroupId.valueOf(UUID.fromString(identity.group()));
    boolean exists = Files.exists(place.dir.resolve(identity.group()));
    if (identity.admitted() && !exists) {
      throw new IOException(
          "the log in " + place.dir + " is missing; empty the directory to start afresh");
    }
    ExitUtils.disableSystemExit();
    this.server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(identity.id()))
            .setGroup(
                RaftGroup.valueOf(group, identity.founders().stream().map(RaftLog::peer).toList()))
            .setOption(exists ? StartupOption.RECOVER : StartupOption.FORMAT)
            .setProperties(Tuning.properties(place))
            .setParameters(Tuning.parameters(place, identity.group()))
            .setStateMachine(machine)
            .build();
    try {
      server.start();
      this.division = server.getDivision(group);
      // Ratis leaves the modes of its files to the umask, and does not sync their names.
      Path logDir = place.dir.resolve(identity.group());
      PrivateFiles.restrict(logDir);
      PrivateFiles.syncDirectory(logDir.resolve("current"));
      PrivateFiles.syncDirectory(logDir);
    } catch (IOException | RuntimeException e) {
      server.close();
      throw new IOException(
          "cannot open the log in " + place.dir + ": " + rootCause(e).getMessage(), e);
    }
  }

  /** Members talk to each other on a port at a fixed distance from their API's. */
  public static int raftPort(int apiPort) {
    return apiPort + PORT_OFFSET <= MAX_PORT ? apiPort + PORT_OFFSET : apiPort - PORT_OFFSET;
  }

  public State state() {
    return machine.state();
  }

  /** The term in which this member leads and has applied all earlier entries, if it does. */
  public long leadingTerm() {
    DivisionInfo info = division.getInfo();
    long term = info.getCurrentTerm();
    TermIndex applied = machine.getLastAppliedTermIndex();
    return info.isLeaderReady() && applied != null && applied.getTerm() == term
        ? term
        : NOT_LEADING;
  }

  public boolean isAlive() {
    return division.getInfo().isAlive();
  }

  /** Completes once the entry is in {@link #state}. After a failure it may still get there. */
  public CompletableFuture<Void> append(Entry entry) {
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(server.getId())
            .setGroupId(division.getMemberId().getGroupId())
            .setCallId(calls.incrementAndGet())
            .setMessage(Message.valueOf(ByteString.copyFrom(Json.writeStored(entry))))
            .setType(RaftClientRequest.writeRequestType())
            .build();
    try {
      return server.submitClientRequestAsync(request).thenAccept(RaftLog::requireSuccess);
    } catch (IOException e) {
      return failedFuture(e);
    }
  }

  public ControllerGroup group() {
    List<ControllerGroup.Peer> members =
        division.getRaftConf().getCurrentPeers().stream()
            .map(
                peer ->
                    new ControllerGroup.Peer(
                        peer.getId().toString(), Addresses.parse(peer.getClientAddress())))
            .sorted(Comparator.comparing(ControllerGroup.Peer::id))
            .toList();
    // A lone member's stored address is never dialled, so it may be out of date.
    if (members.size() == 1 && members.getFirst().id().equals(identity.id())) {
      members = List.of(new ControllerGroup.Peer(identity.id(), address));
    }
    DivisionInfo info = division.getInfo();
    String leaderId = info.isCandidate() ? "" : String.valueOf(info.getLeaderId());
    Endpoint leader =
        members.stream()
            .filter(member -> member.id().equals(leaderId))
            .map(ControllerGroup.Peer::address)
            .findAny()
            .orElse(null);
    // A member that has restarted applies nothing until there is a leader, but knows its term.
    boolean established = info.getCurrentTerm() > 0 || info.getLastAppliedIndex() >= 0;
    return new ControllerGroup(identity.group(), established, leader, members);
  }

  /** Returns once the member has caught up and votes. Only the leader can do this. */
  public void add(ControllerGroup.Peer member) {
    List<ControllerGroup.Peer> members = new ArrayList<>(group().members());
    if (members.contains(member)) {
      return;
    }
    if (members.stream()
        .anyMatch(old -> old.id().equals(member.id()) || old.address().equals(member.address()))) {
      throw Refusal.because("%s is a member already; remove it first", member.address());
    }
    if (members.size() == MAX_MEMBERS) {
      throw Refusal.because("the controller has %d members, which is the most", MAX_MEMBERS);
    }
    members.add(member);
    reconfigure(members);
  }

  /**
   * Removing a node that is not a member does nothing, since the request is repeated after a leader
   * has removed itself.
   */
  public void remove(Endpoint member) {
    List<ControllerGroup.Peer> members = new ArrayList<>(group().members());
    if (!members.removeIf(old -> old.address().equals(member))) {
      return;
    }
    if (members.isEmpty()) {
      throw Refusal.because("%s is the controller's only member", member);
    }
    reconfigure(members);
  }

  private void reconfigure(List<ControllerGroup.Peer> members) {
    List<RaftPeer> peers = members.stream().map(RaftLog::peer).toList();
    RaftGroupId group = division.getMemberId().getGroupId();
    try {
      requireSuccess(
          server.setConfiguration(
              new SetConfigurationRequest(
                  client, server.getId(), group, calls.incrementAndGet(), peers)));
    } catch (IOException | UncheckedIOException e) {
      throw new Refusal(
          Refusal.Code.UNAVAILABLE, "the members were not changed: " + rootCause(e).getMessage());
    }
  }

  private static RaftPeer peer(ControllerGroup.Peer member) {
    Endpoint api = member.address();
    return RaftPeer.newBuilder()
        .setId(member.id())
        .setAddress(Addresses.authority(new Endpoint(api.host(), raftPort(api.port()))))
        .setClientAddress(Addresses.authority(api))
        .build();
  }

  private static void requireSuccess(RaftClientReply reply) {
    if (!reply.isSuccess()) {
      throw new UncheckedIOException(new IOException(reply.getException()));
    }
  }

  private static Throwable rootCause(Throwable failure) {
    return failure.getCause() == null ? failure : rootCause(failure.getCause());
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
