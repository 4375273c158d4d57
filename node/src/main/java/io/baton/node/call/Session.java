package io.baton.node.call;

import io.baton.node.data.Database;
import io.baton.node.data.Propagation;
import java.util.List;

/** The state that a sequence of commands shares, whether a client or a primary sends it. */
public final class Session {
  private List<Database> databases;
  private final Replies replies;
  private final Propagation propagation;
  private Database selected;

  public Session(List<Database> databases, Replies replies, Propagation propagation) {
    this.databases = databases;
    this.replies = replies;
    this.propagation = propagation;
    this.selected = databases.getFirst();
  }

  public Replies replies() {
    return replies;
  }

  public Propagation propagation() {
    return propagation;
  }

  public List<Database> databases() {
    return databases;
  }

  /** The selected database. */
  public Database database() {
    return selected;
  }

  public Database database(long index) {
    if (index < 0 || index >= databases.size()) {
      throw new CommandException("ERR DB index is out of range");
    }
    return databases.get((int) index);
  }

  public void select(long index) {
    selected = database(index);
  }

  /** Changes to another view of the same databases. */
  public void use(List<Database> view) {
    databases = view;
    select(selected.index());
  }
}
