package io.baton.node.migrate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.LinkSink;
import io.baton.node.call.Replies;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.KeyName;
import io.baton.node.migrate.TargetLinks.TargetLink;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.Dump;
import io.baton.store.shared.Spool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One MIGRATE under way. It sends its keys in batches, and deletes a key only once the target has
 * said that it has it. Writes to the keys are held throughout, so the two copies are the same.
 */
final class Transfer implements TargetLinks.User {
  private static final int BATCH_KEYS = 256;
  private static final int BATCH_BYTES = 1 << 20;

  private final Scheduler scheduler;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final TargetLinks links;
  private final Order order;
  private final Database database;
  private final Consumer<Reply> onEnd;
  private final Role role;
  private final Queue<KeyName> unanswered = new ArrayDeque<>();
  private final List<KeyName> accepted = new ArrayList<>();
  private final Runnable endBatch = this::endBatch;
  private @Nullable TargetLink link;
  private Scheduler.@Nullable Timer timeout;
  private @Nullable String error;
  private int nextKey;
  private int greetingsOwed;
  private boolean linkMayBeStale;
  private boolean over;

  /** If this changes, another node may have been taking writes to the keys. */
  private record Role(boolean replica, String replicationId) {
    static Role of(ReplicationStream stream) {
      return new Role(stream.isFollowing(), stream.id().current());
    }
  }

  Transfer(
      Scheduler scheduler,
      Dataset dataset,
      ReplicationStream stream,
      TargetLinks links,
      Order order,
      Consumer<Reply> onEnd) {
    this.scheduler = scheduler;
    this.dataset = dataset;
    this.stream = stream;
    this.links = links;
    this.order = order;
    this.database = dataset.databases().get(order.database());
    this.onEnd = onEnd;
    this.role = Role.of(stream);
  }

  void start() {
    link = links.reuse(order.destination(), this);
    linkMayBeStale = link != null;
    if (linkMayBeStale) {
      sendBatch();
    } else {
      dial();
    }
  }

  @Override
  public void replied(Reply reply) {
    linkMayBeStale = false;
    boolean taken = reply.equals(new Reply.Status("OK"));
    if (!taken) {
      String text = reply instanceof Reply.Failure(String message) ? message : "not OK";
      fail("ERR Target instance replied with error: " + text);
    }
    if (greetingsOwed > 0 ? !taken : unanswered.isEmpty()) {
      giveUp();
      return;
    }
    if (greetingsOwed > 0) {
      greetingsOwed--;
    } else if (taken) {
      accepted.add(unanswered.remove());
    } else {
      unanswered.remove();
    }
    if (greetingsOwed == 0 && unanswered.isEmpty()) {
      endBatch();
    } else {
      restartTimeout();
    }
  }

  @Override
  public void linkBroke() {
    if (linkMayBeStale) {
      linkMayBeStale = false;
      unanswered.clear();
      nextKey = 0;
      dial();
    } else {
      giveUp();
    }
  }

  /** No key is sent before SELECT has succeeded, or it might land in the wrong database. */
  private void dial() {
    Destination destination = order.destination();
    link = links.dial(destination, this);
    List<Reply.Bulk> credentials = destination.credentials();
    if (!credentials.isEmpty()) {
      List<byte[]> auth = new ArrayList<>(List.of("AUTH".getBytes(US_ASCII)));
      credentials.forEach(word -> auth.add(word.bytes()));
      link.output().send(RespWriter.encode(auth));
    }
    link.output().send(RespWriter.encode("SELECT", Long.toString(destination.database())));
    greetingsOwed = credentials.isEmpty() ? 1 : 2;
    restartTimeout();
  }

  private void sendBatch() {
    if (link == null) {
      end();
      return;
    }
    Link output = link.output();
    Replies writer = new Replies(new LinkSink(output));
    dataset.expiry().readClock();
    long bytes = 0;
    Spool payload = dataset.store().newSpool();
    try {
      while (nextKey < order.keys().size()
          && unanswered.size() < BATCH_KEYS
          && bytes < BATCH_BYTES) {
        writeRestore(writer, order.keys().get(nextKey++), payload);
        bytes += payload.bytes();
        payload.clear();
      }
    } catch (StoreFullException e) {
      payload.clear();
      nextKey = order.keys().size();
      fail("OOM " + e.getMessage());
    }
    writer.flush();
    output.flush();
    if (unanswered.isEmpty()) {
      end();
    } else {
      restartTimeout();
    }
  }

  /** A key that has expired meanwhile is passed over. */
  private void writeRestore(Replies writer, KeyName name, Spool payload) {
    Key key = name.key();
    Entry entry = database.keyspace().find(key);
    if (entry == null || database.isExpired(entry)) {
      return;
    }
    long deadline = entry.deadline();
    Dump.serialize(entry, payload);
    writer.array(order.replace() ? 5 : 4);
    writer.bulk(dataset.hasSlots() ? "RESTORE-ASKING" : "RESTORE");
    writer.bulk(key.toArray());
    // The time left, not the deadline, since the target's clock may differ.
    writer.bulk(
        deadline == Keyspace.NO_DEADLINE ? 0 : Math.max(1, deadline - dataset.expiry().now()));
    writer.bulk(payload);
    if (order.replace()) {
      writer.bulk("REPLACE");
    }
    unanswered.add(name);
  }

  /** Deleting is a write, so it waits out a failover's or a shutdown's hold like any other. */
  private void endBatch() {
    if (over) {
      return;
    }
    stopTimeout();
    Hold hold = dataset.holds().find(order.slot(), true);
    boolean deletes = !order.copy() && !accepted.isEmpty();
    if (deletes && hold != null && hold.refusal() == null) {
      hold.await(endBatch);
    } else if (deletes && (hold != null || !role.equals(Role.of(stream)))) {
      fail("ERR This node stopped serving the keys during MIGRATE. The target may have copies");
      end();
    } else {
      if (deletes) {
        accepted.forEach(name -> delete(name.key()));
      }
      accepted.clear();
      sendBatch();
    }
  }

  private void delete(Key key) {
    if (database.keyspace().delete(key)) {
      dataset.propagation().begin(database.index(), key.slot(), "DEL").add(key).emit();
      database.changed(key, Event.DEL);
    }
  }

  /** Keys that the target has not answered for stay here. */
  private void giveUp() {
    if (link != null) {
      boolean sent = link.wasEstablished() && link.output().unsentBytes() == 0;
      fail("IOERR error or timeout " + (sent ? "reading" : "writing") + " to target instance");
      link.close();
      link = null;
    }
    endBatch();
  }

  private void restartTimeout() {
    stopTimeout();
    long unsent = unsentBytes();
    Runnable check =
        () -> {
          if (unsentBytes() < unsent && unsentBytes() > 0) {
            restartTimeout();
          } else {
            giveUp();
          }
        };
    timeout = scheduler.schedule(order.timeoutMillis(), check);
  }

  private long unsentBytes() {
    return link == null ? 0 : link.output().unsentBytes();
  }

  private void stopTimeout() {
    if (timeout != null) {
      timeout.cancel();
    }
  }

  private void fail(String reply) {
    if (error == null) {
      error = reply;
    }
  }

  private void end() {
    over = true;
    if (link != null) {
      link.park();
    }
    onEnd.accept(error == null ? new Reply.Status("OK") : new Reply.Failure(error));
  }
}
