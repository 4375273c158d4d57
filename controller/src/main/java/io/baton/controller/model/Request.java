package io.baton.controller.model;

import static io.baton.controller.model.Refusal.require;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator wants. A node is named by HOST:PORT, by its ID, or by the start of its ID. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "operation")
public sealed interface Request {
  int MAX_NODES = 4096;

  /** Every node that the request names. */
  List<String> named();

  @JsonTypeName("create")
  record Create(List<String> nodes, int replicas) implements Request {
    public Create {
      require(replicas >= 0 && replicas < MAX_NODES, "replicas must be between 0 and 4095");
      require(!nodes.isEmpty() && nodes.size() <= MAX_NODES, "a cluster has 1 to 4096 nodes");
      require(
          nodes.size() % (1 + replicas) == 0,
          "each shard takes %d nodes, and %d is not a multiple of that"
              .formatted(1 + replicas, nodes.size()));
    }

    @Override
    public List<String> named() {
      return nodes;
    }
  }

  /**
   * The cluster is to be just these nodes. Its plan is the next of the jobs that lead there.
   *
   * @param ifRemoving whether to go only until no other node is left, whose machine may then go
   */
  @JsonTypeName("apply")
  record Apply(int shards, int replicas, List<String> nodes, boolean ifRemoving)
      implements Request {
    public Apply {
      require(shards >= 1 && shards <= MAX_NODES, "shards must be between 1 and 4096");
      require(replicas >= 0 && replicas < MAX_NODES, "replicas must be between 0 and 4095");
      require(
          nodes.size() == shards * (1 + replicas),
          "%d shards of %d nodes take %d, and %d are named"
              .formatted(shards, 1 + replicas, shards * (1 + replicas), nodes.size()));
      nodes.forEach(Addresses::parse);
    }

    public Apply(int shards, int replicas, List<String> nodes) {
      this(shards, replicas, nodes, false);
    }

    public Apply ifRemoving(boolean only) {
      return new Apply(shards, replicas, nodes, only);
    }

    @Override
    public List<String> named() {
      return nodes;
    }
  }

  @JsonTypeName("add-shard")
  record AddShard(String primary, @Nullable List<String> replicas, @Nullable Measure by)
      implements Request {
    @Override
    public List<String> named() {
      return Stream.concat(Stream.of(primary), Stream.ofNullable(replicas).flatMap(List::stream))
          .toList();
    }
  }

  /** Without a primary, the replica goes to the shard that needs one most. */
  @JsonTypeName("add-replica")
  record AddReplica(String node, @Nullable String primary) implements Request {
    @Override
    public List<String> named() {
      return primary == null ? List.of(node) : List.of(node, primary);
    }
  }

  @JsonTypeName("move")
  record Move(SlotSet slots, String to) implements Request {
    public Move {
      require(!slots.isEmpty(), "no slots were named");
    }

    @Override
    public List<String> named() {
      return List.of(to);
    }
  }

  /** A shard keeps its weight for later plans. */
  @JsonTypeName("rebalance")
  record Rebalance(@Nullable Measure by, @Nullable Map<String, Double> weights) implements Request {
    public Rebalance {
      require(
          weights == null
              || weights.values().stream().allMatch(w -> w == 0 || (w >= 0.001 && w <= 1000)),
          "a weight is 0, or between 0.001 and 1000");
    }

    @Override
    public List<String> named() {
      return weights == null ? List.of() : List.copyOf(weights.keySet());
    }
  }

  @JsonTypeName("adopt")
  record Adopt(String node) implements Request {
    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  /** If it is {@code lost}, its data is given up and its slots start empty on other shards. */
  @JsonTypeName("remove-shard")
  record RemoveShard(String node, @Nullable Measure by, boolean lost) implements Request {
    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  @JsonTypeName("remove-node")
  record RemoveNode(String node) implements Request {
    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  /** Promotes the node if it is a replica, and otherwise its best replica. */
  @JsonTypeName("switchover")
  record Switchover(String node) implements Request {
    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  /** Makes a job part of a rolling restart, which is at the {@code node}th {@code of} so many. */
  record Restart(String id, int node, int of) {
    public Restart {
      require(id.matches("[0-9a-f]{1,16}"), "a restart's id is 1 to 16 hex digits");
    }
  }

  /** A request about every node's settings or users. */
  sealed interface ForAllNodes extends Request {
    @Override
    default List<String> named() {
      return List.of();
    }
  }

  @JsonTypeName("config-set")
  record SetConfig(Map<String, String> settings) implements ForAllNodes {
    public SetConfig {
      require(!settings.isEmpty(), "no setting was named");
      for (String name : settings.keySet()) {
        require(name.matches("[\\w-]{1,64}"), "a setting's name has only letters, digits, - and _");
        require(
            !NodeSettings.isOwn(name),
            name + " differs from node to node; send CONFIG SET to each");
      }
    }

    @Override
    public String toString() {
      return "config-set " + settings.keySet();
    }
  }

  /** The rules are those of ACL SETUSER. */
  @JsonTypeName("acl-setuser")
  record SetUser(String user, List<String> rules) implements ForAllNodes {
    public SetUser {
      requireUserName(user);
    }

    @Override
    public String toString() {
      return "acl-setuser " + user;
    }
  }

  @JsonTypeName("acl-deluser")
  record DeleteUsers(List<String> users) implements ForAllNodes {
    public DeleteUsers {
      require(!users.isEmpty(), "no user was named");
      users.forEach(Request::requireUserName);
    }
  }

  /** Every node gets the users of this one. */
  @JsonTypeName("acl-sync")
  record SyncUsers(String node) implements ForAllNodes {}

  /** A name that looks like a rule may be a password in the wrong place, and so is not repeated. */
  private static void requireUserName(String name) {
    require(
        name.matches("[^\\s\\p{Cntrl}]{1,256}") && !NodeUsers.isSecret(name),
        "a user's name comes before its rules, and is 1 to 256 characters without spaces");
  }

  @JsonTypeName("drain")
  record Drain(String node, @Nullable Restart restart) implements Request {
    public Drain(String node) {
      this(node, null);
    }

    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  @JsonTypeName("undrain")
  record Undrain(String node, @Nullable Restart restart) implements Request {
    public Undrain(String node) {
      this(node, null);
    }

    @Override
    public List<String> named() {
      return List.of(node);
    }
  }

  /** The job is one of the controller's, by its number, or a node's own move, by its name. */
  @JsonTypeName("settle")
  record Settle(String job) implements Request {
    @Override
    public List<String> named() {
      return List.of();
    }
  }

  /** What is left out stays as it was. */
  @JsonTypeName("auto-rebalance")
  record AutoRebalance(
      Boolean enabled,
      @Nullable Measure by,
      @Nullable Integer thresholdPercent,
      @Nullable Integer cooldownSeconds)
      implements Request {
    @Override
    public List<String> named() {
      return List.of();
    }
  }
}
