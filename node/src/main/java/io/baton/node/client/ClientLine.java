package io.baton.node.client;

import io.baton.node.access.ByteText;
import io.baton.node.call.Command;
import io.baton.node.diagnostics.Addresses;
import io.baton.node.pubsub.Topic.Kind;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.tracking.Tracker;
import io.baton.protocol.peer.Capability;
import java.util.StringJoiner;

/** A connection as CLIENT LIST shows it. */
public record ClientLine(Connection client) {
  /** Clients' parsers expect every field, so those of Valkey's that mean nothing here are 0. */
  public String text(long now) {
    Command last = client.lastCommand();
    ClientLabels labels = client.labels();
    Transaction transaction = client.transaction();
    long queuedBytes = transaction == null ? 0 : transaction.bytes();
    long unsentBytes = client.output().unsentBytes();
    return new StringJoiner(" ", "", "\n")
        .add("id=" + client.id())
        .add("addr=" + Addresses.shown(client.remote()))
        .add("laddr=" + Addresses.shown(client.local()))
        .add("fd=0")
        .add("name=" + labels.name)
        .add("age=" + (now - client.openedMillis()) / 1000)
        .add("idle=" + (now - client.activeMillis()) / 1000)
        .add("flags=" + flags())
        .add("capa=" + capabilities())
        .add("db=" + client.session().database().index())
        .add("sub=" + client.subscriptions().count(Kind.CHANNEL))
        .add("psub=" + client.subscriptions().count(Kind.PATTERN))
        .add("ssub=" + client.subscriptions().count(Kind.SHARD_CHANNEL))
        .add("multi=" + (transaction == null ? -1 : transaction.size()))
        .add("watch=" + client.watches().keyCount(client))
        .add("qbuf=" + client.inputBytes())
        .add("qbuf-free=0 argv-mem=0")
        .add("multi-mem=" + queuedBytes)
        .add("rbs=0 rbp=0 obl=0 oll=0")
        .add("omem=" + unsentBytes)
        .add("tot-mem=" + client.memoryBytes())
        .add("events=" + (unsentBytes > 0 ? "rw" : "r"))
        .add("cmd=" + (last == null ? "NULL" : last.spec().name()))
        .add("user=" + ByteText.readable(client.login().user().name()))
        .add("redir=" + client.trackingRedirect())
        .add("resp=" + (client.session().replies().isResp3() ? 3 : 2))
        .add("lib-name=" + labels.libraryName)
        .add("lib-ver=" + labels.libraryVersion)
        .add("tot-net-in=" + client.receivedBytes())
        .add("tot-net-out=" + client.output().sentBytes())
        .add("tot-cmds=" + client.commandCount())
        .toString();
  }

  public String flags() {
    Tracker tracker = client.tracker();
    String flags =
        (client.isMonitor() ? "O" : "")
            + (client.stream() instanceof Replica ? "S" : "")
            + (client.stream() instanceof PrimaryLink.Listing ? "M" : "")
            + (client.isSubscriber() ? "P" : "")
            + (client.transaction() != null ? "x" : "")
            + (client.isWaiting() ? "b" : "")
            + (tracker != null ? "t" : "")
            + (tracker != null && tracker.isRedirectBroken() ? "R" : "")
            + (tracker != null && tracker.choices().mode() == Tracker.Mode.BCAST ? "B" : "")
            + (client.watches().isBroken(client) ? "d" : "")
            + (client.remote().isUnixSocket() ? "U" : "")
            + (client.readsFromReplica() ? "r" : "")
            + (client.labels().exemptFromEviction ? "e" : "")
            + (client.labels().leavesKeysUntouched ? "T" : "");
    return flags.isEmpty() ? "N" : flags;
  }

  public String capabilities() {
    return client.has(Capability.REDIRECT) ? "r" : "";
  }
}
