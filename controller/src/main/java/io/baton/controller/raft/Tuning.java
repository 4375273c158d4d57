package io.baton.controller.raft;

import io.baton.net.Tls;
import io.baton.net.TokenTls;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.netty.NettyConfigKeys;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.server.RaftServerConfigKeys.Snapshot;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Ratis's settings, for a small log that is written now and then. */
final class Tuning {
  /**
   * gRPC would print a stack trace for every failed handshake. Only a held logger keeps a level.
   */
  private static final Logger GRPC_LOG = Logger.getLogger("org.apache.ratis.thirdparty");

  private Tuning() {}

  static RaftProperties properties(RaftLog.Place place) {
    int port = RaftLog.raftPort(place.address().port());
    int entriesPerSnapshot = place.entriesPerSnapshot();
    var properties = new RaftProperties();
    if (place.tls() == null && place.token().isEmpty()) {
      RaftConfigKeys.Rpc.setType(properties, SupportedRpcType.NETTY);
      NettyConfigKeys.Server.setHost(properties, place.bind());
      NettyConfigKeys.Server.setPort(properties, port);
    } else {
      GRPC_LOG.setLevel(Level.SEVERE);
      // Only this transport of Ratis's has TLS.
      RaftConfigKeys.Rpc.setType(properties, SupportedRpcType.GRPC);
      GrpcConfigKeys.Server.setHost(properties, place.bind());
      GrpcConfigKeys.Server.setPort(properties, port);
    }
    RaftServerConfigKeys.setStorageDir(properties, List.of(place.dir().toFile()));

    // No client of the cluster waits for this election, so long timeouts cost little and avoid
    // needless ones.
    Rpc.setTimeoutMin(properties, millis(1500));
    Rpc.setTimeoutMax(properties, millis(3000));
    Rpc.setFirstElectionTimeoutMin(properties, millis(100));
    Rpc.setFirstElectionTimeoutMax(properties, millis(400));
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
    // By default a server closes for good after a minute's pause, as when a laptop sleeps.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(36_500, TimeUnit.DAYS));

    Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("1MB"));
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf("1MB"));
    Log.setPurgeUptoSnapshotIndex(properties, true);
    Log.setPurgeGap(properties, entriesPerSnapshot);
    Snapshot.setAutoTriggerEnabled(properties, true);
    Snapshot.setAutoTriggerThreshold(properties, entriesPerSnapshot);
    Snapshot.setRetentionFileNum(properties, 2);
    return properties;
  }

  /** Members demand of each other the token and a certificate, if they have those themselves. */
  static Parameters parameters(RaftLog.Place place, String group) throws IOException {
    var parameters = new Parameters();
    Tls tls = place.tls();
    if (!place.token().isEmpty()) {
      var proving = new TokenTls(place.token(), group, tls);
      demand(parameters, proving.keyManager(), proving.trustManager());
    } else if (tls != null) {
      demand(parameters, tls.keyManager(), tls.trustManager());
    }
    return parameters;
  }

  private static void demand(Parameters parameters, KeyManager keys, TrustManager trust) {
    GrpcConfigKeys.TLS.setConf(parameters, new GrpcTlsConfig(keys, trust, /* mTlsEnabled= */ true));
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
