package io.baton.client;

import io.valkey.CommandObjects;
import io.valkey.DefaultJedisClientConfig;
import io.valkey.HostAndPort;
import io.valkey.JedisClientConfig;
import io.valkey.PipelineBase;
import io.valkey.UnifiedJedis;
import io.valkey.exceptions.JedisConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A valkey-java client for a standalone primary and its replicas. Threads may share it.
 *
 * <pre>{@code
 * try (var client = BatonClient.builder(new HostAndPort("10.0.0.1", 6379)).build()) {
 *   client.incr("visits");
 * }
 * }</pre>
 */
public final class BatonClient extends UnifiedJedis {
  private final CommandSender sender;

  private BatonClient(CommandSender sender, PrimaryPool primary) {
    super(sender, primary, new CommandObjects());
    this.sender = sender;
  }

  /** Any nodes of the group, or its stable address. The other nodes are found from these. */
  public static Builder builder(HostAndPort address, HostAndPort... more) {
    List<HostAndPort> seeds = new ArrayList<>(List.of(address));
    seeds.addAll(List.of(more));
    return new Builder(seeds);
  }

  /** A pipeline that sends again exactly those of its commands that were redirected. */
  @Override
  @SuppressWarnings("deprecation") // The overridden method's type.
  public PipelineBase pipelined() {
    return new RedirectedPipeline(commandObjects, sender);
  }

  /** The settings of a client. */
  public static final class Builder {
    private final List<HostAndPort> seeds;
    private JedisClientConfig config = DefaultJedisClientConfig.builder().build();
    private int maxConnections = 8;
    private Duration patience = Duration.ofSeconds(30);
    private boolean readFromReplicas;

    private Builder(List<HostAndPort> seeds) {
      this.seeds = seeds;
    }

    /**
     * Timeouts, credentials, the database and the protocol, for every connection. TLS with the
     * JVM's trust store checks host names, unless the config has a verifier of its own.
     */
    public Builder config(JedisClientConfig value) {
      config = HostNameCheck.addedTo(value);
      return this;
    }

    /** The most connections to one node. The default is 8. */
    public Builder maxConnections(int value) {
      if (value < 1) {
        throw new IllegalArgumentException("maxConnections must be at least 1");
      }
      maxConnections = value;
      return this;
    }

    /**
     * How long a command may look for the primary, or wait for a connection. The default is 30 s.
     */
    public Builder patience(Duration value) {
      patience = value;
      return this;
    }

    /** Sends single reads to replicas, which may lag. It is off by default. */
    public Builder readFromReplicas(boolean value) {
      readFromReplicas = value;
      return this;
    }

    /**
     * Finds the primary.
     *
     * @throws JedisConnectionException if no node leads to one
     */
    public BatonClient build() {
      var nodes = new Nodes(seeds, config);
      var primary =
          new PrimaryPool(
              nodes, address -> NodePool.ofPrimary(address, config, maxConnections), patience);
      var replicas =
          new ReplicaPools(
              readFromReplicas ? nodes::replicas : List::of,
              address -> NodePool.ofReplica(address, config, maxConnections));
      return new BatonClient(new CommandSender(nodes, primary, replicas, patience), primary);
    }
  }
}
