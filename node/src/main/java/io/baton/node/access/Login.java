package io.baton.node.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.resp.RespWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who a connection is. */
public final class Login {
  private User user;
  private boolean proved;
  private @Nullable Proof proof;

  /** A client's own AUTH, kept to log it in where its commands are forwarded to. */
  public static final class Proof {
    private final byte[] request;

    private Proof(byte[] request) {
      this.request = request;
    }

    public byte[] request() {
      return request;
    }
  }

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
    proof = null;
  }

  /** Null unless it has given a password. */
  public @Nullable Proof proof() {
    return proof;
  }

  public void prove(User as, byte[] password) {
    proof =
        new Proof(
            RespWriter.encode(
                List.of("AUTH".getBytes(ISO_8859_1), as.name().getBytes(ISO_8859_1), password)));
    user = as;
    proved = true;
  }

  public void certify(User as) {
    user = as;
    proved = true;
    proof = null;
  }

  /** Whether another node would take it for the same user, given its {@link #proof}. */
  public boolean isTransferable() {
    return proof != null || user.name().equals(User.DEFAULT_NAME);
  }

  /** Takes the same user with other rules. */
  public void renew(User changed) {
    user = changed;
  }
}
