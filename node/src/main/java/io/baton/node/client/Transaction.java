package io.baton.node.client;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.protocol.command.CommandSpec;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSlice;

/** The commands that a client has queued since MULTI, kept as the bytes they came in. */
public final class Transaction {
  private final Rope requests = new Rope();
  private final Demand demand = new Demand();
  private int size;
  private boolean doomed;

  public int size() {
    return size;
  }

  /** Whether a command was refused while queueing, so that EXEC must run none. */
  public boolean isDoomed() {
    return doomed;
  }

  public Rope requests() {
    return requests;
  }

  /** EXEC is routed as if it were all of its commands at once. */
  public Demand demand() {
    return demand;
  }

  public void doom() {
    doomed = true;
  }

  public void queue(Call call, CommandSpec spec, long limitBytes) {
    RopeSlice request = call.encoded();
    if (requests.totalBytes() + request.totalBytes() > limitBytes) {
      throw new CommandException("ERR the transaction exceeds client-query-buffer-limit");
    }
    if (!doomed) {
      request.writeTo(requests);
      demand.add(call, spec);
    }
    size++;
  }
}
