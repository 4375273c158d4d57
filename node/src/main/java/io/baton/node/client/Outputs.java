package io.baton.node.client;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.sync.HeldReplies;
import io.baton.runtime.Link;

/** Makes each connection's output, whose replies wait for the commit barrier and for the disk. */
public record Outputs(
    Settings settings,
    Environment environment,
    Stats stats,
    CommitBarrier commitBarrier,
    AppendOnlyFile appendOnlyFile,
    HeldReplies held) {
  Output open(Connection connection, Link link) {
    return new Output(
        settings, environment, stats, commitBarrier, appendOnlyFile, held, connection, link);
  }
}
