package io.baton.node.access;

/** Who a connection is. */
public final class Login {
  private User user;
  private boolean proved;

  /** A connection begins as the default user, and must log in unless that one is open. */
  public Login(User defaultUser) {
    this.user = defaultUser;
    this.proved = defaultUser.isOpen();
  }

  public User user() {
    return user;
  }

  /** Whether it may do more than log in. */
  public boolean isAdmitted() {
    return proved || user.isOpen();
  }

  public void reset(User defaultUser) {
    user = defaultUser;
    proved = defaultUser.isOpen();
  }

  public void prove(User as) {
    user = as;
    proved = true;
  }

  /** Takes the same user with other rules. */
  public void renew(User changed) {
    user = changed;
  }
}
