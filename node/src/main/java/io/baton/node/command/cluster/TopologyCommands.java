package io.baton.node.command.cluster;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.config.EndpointType;
import io.baton.node.config.Settings;
import io.baton.node.role.Readiness;
import io.baton.node.routing.ClientView;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Commands that describe the cluster. */
final class TopologyCommands {
  /** Consecutive slots, with their primary and then its replicas. */
  private record Served(SlotSet.Range range, List<Member> servers) {}

  private final Settings settings;
  private final Cluster cluster;
  private final Readiness readiness;

  TopologyCommands(Settings settings, Cluster cluster, Readiness readiness) {
    this.settings = settings;
    this.cluster = cluster;
    this.readiness = readiness;
  }

  void myId(Call call) {
    call.reply().bulk(topology().myself().id().hex());
  }

  void myShardId(Call call) {
    call.reply().bulk(topology().shardOf(topology().myself()).hex());
  }

  void nodes(Call call) {
    StringBuilder lines = new StringBuilder();
    for (Member member : topology().members()) {
      lines.append(describe(call, member)).append('\n');
    }
    call.reply().verbatim(lines.toString());
  }

  void replicas(Call call) {
    Member primary = ClusterCommands.member(topology(), call, 2);
    if (!primary.isPrimary()) {
      throw new CommandException("ERR The specified node is not a master");
    }
    List<Member> replicas = topology().replicasOf(primary);
    call.reply().array(replicas.size());
    replicas.forEach(replica -> call.reply().bulk(describe(call, replica)));
  }

  void countFailureReports(Call call) {
    call.reply().integer(cluster.failureReports(ClusterCommands.member(topology(), call, 2)));
  }

  void slots(Call call) {
    List<Served> ranges = new ArrayList<>();
    for (List<Member> shard : shards().values()) {
      List<Member> replicas =
          shard.stream()
              .filter(member -> !member.isPrimary() && !member.isFailed() && isOnline(member))
              .toList();
      for (Member owner : shard) {
        for (SlotSet.Range range : topology().slotsOf(owner).ranges()) {
          List<Member> servers = new ArrayList<>(replicas);
          servers.remove(owner);
          servers.addFirst(owner);
          ranges.add(new Served(range, servers));
        }
      }
    }
    ranges.sort(Comparator.comparingInt(served -> served.range().first()));
    Replies reply = call.reply();
    ClientView view = view(call);
    reply.array(ranges.size());
    for (Served served : ranges) {
      reply.array(2L + served.servers().size());
      reply.integer(served.range().first());
      reply.integer(served.range().last());
      for (Member server : served.servers()) {
        server(reply, view, server);
      }
    }
  }

  /** The preferred endpoint comes first, and the other kinds follow in a map. */
  private static void server(Replies reply, ClientView view, Member server) {
    String hostname = server.profile().hostname();
    boolean addIp = view.type() != EndpointType.IP;
    boolean addHostname = view.type() != EndpointType.HOSTNAME && !hostname.isEmpty();
    reply.array(4);
    if (view.type() == EndpointType.UNKNOWN_ENDPOINT) {
      reply.nil();
    } else {
      reply.bulk(view.endpoint(server).host());
    }
    reply.integer(view.port(server));
    reply.bulk(server.id().hex());
    reply.map((addIp ? 1 : 0) + (addHostname ? 1 : 0));
    if (addIp) {
      field(reply, "ip", view.ip(server));
    }
    if (addHostname) {
      field(reply, "hostname", hostname);
    }
  }

  void shards(Call call) {
    Map<NodeId, List<Member>> shards = shards();
    Replies reply = call.reply();
    reply.array(shards.size());
    shards.forEach(
        (id, members) -> {
          List<SlotSet.Range> ranges =
              members.stream()
                  .map(topology()::slotsOf)
                  .reduce(SlotSet.EMPTY, SlotSet::union)
                  .ranges();
          reply.map(3);
          reply.bulk("slots");
          reply.array(2L * ranges.size());
          for (SlotSet.Range range : ranges) {
            reply.integer(range.first());
            reply.integer(range.last());
          }
          reply.bulk("nodes");
          reply.array(members.size());
          members.forEach(member -> shardMember(call, member));
          field(reply, "id", id.hex());
        });
  }

  private void shardMember(Call call, Member member) {
    Replies reply = call.reply();
    ClientView view = view(call);
    String hostname = member.profile().hostname();
    int port = view.port(member, /* tls= */ false);
    int tlsPort = view.port(member, /* tls= */ true);
    reply.map(6 + Integer.signum(port) + Integer.signum(tlsPort) + (hostname.isEmpty() ? 0 : 1));
    field(reply, "id", member.id().hex());
    if (port != 0) {
      reply.field("port", port);
    }
    if (tlsPort != 0) {
      reply.field("tls-port", tlsPort);
    }
    field(reply, "ip", view.ip(member));
    field(reply, "endpoint", view.endpoint(member).host());
    if (!hostname.isEmpty()) {
      field(reply, "hostname", hostname);
    }
    field(reply, "role", member.isPrimary() ? "master" : "replica");
    reply.bulk("replication-offset");
    reply.integer(cluster.replicationOffset(member));
    field(reply, "health", member.isFailed() ? "fail" : isOnline(member) ? "online" : "loading");
  }

  void info(Call call) {
    Topology topology = topology();
    long size =
        topology.members().stream().filter(member -> !topology.slotsOf(member).isEmpty()).count();

    int suspectedSlots =
        topology.members().stream()
            .filter(Member::isSuspected)
            .mapToInt(member -> topology.slotsOf(member).size())
            .sum();
    String report =
        String.join(
            "\r\n",
            "cluster_state:" + (readiness.isUp() ? "ok" : "fail"),
            "cluster_slots_assigned:" + topology.assignedSlots(),
            "cluster_slots_ok:"
                + (topology.assignedSlots() - suspectedSlots - topology.failedSlots()),
            "cluster_slots_pfail:" + suspectedSlots,
            "cluster_slots_fail:" + topology.failedSlots(),
            "cluster_nodes_pfail:" + countFailing(Member::isSuspected),
            "cluster_nodes_fail:" + countFailing(Member::isFailed),
            "cluster_voting_nodes_pfail:"
                + countFailing(each -> each.isVoter() && each.isSuspected()),
            "cluster_voting_nodes_fail:" + countFailing(each -> each.isVoter() && each.isFailed()),
            "cluster_known_nodes:" + topology.members().size(),
            "cluster_size:" + size,
            "cluster_current_epoch:" + topology.currentEpoch(),
            "cluster_my_epoch:" + topology.primaryOf(topology.myself()).claim().epoch(),
            "cluster_failover_blocked:" + cluster.failover().blockedReason(),
            "cluster_nodes_unauthenticated:" + cluster.unauthenticatedMembers(),
            BusCommands.statistics(cluster.traffic()));
    call.reply().verbatim(report + "\r\n");
  }

  /** The members of each shard, primary first. */
  private Map<NodeId, List<Member>> shards() {
    Map<NodeId, List<Member>> shards = new TreeMap<>();
    for (Member member : topology().members()) {
      List<Member> shard =
          shards.computeIfAbsent(topology().shardOf(member), _ -> new ArrayList<>());
      shard.add(member.isPrimary() ? 0 : shard.size(), member);
    }
    return shards;
  }

  /** A replica has no offset until its first sync ends, and is not offered to clients till then. */
  private boolean isOnline(Member member) {
    return member.isPrimary() || cluster.replicationOffset(member) != 0;
  }

  private String describe(Call call, Member member) {
    ClientView view = view(call);
    return cluster.describe(member, view.ip(member), view.port(member));
  }

  private ClientView view(Call call) {
    return ClientView.of(settings, Connection.of(call));
  }

  private long countFailing(Predicate<Member> which) {
    return topology().failing().stream().filter(which).count();
  }

  private static void field(Replies reply, String name, String value) {
    reply.bulk(name);
    reply.bulk(value);
  }

  private Topology topology() {
    return cluster.topology();
  }
}
