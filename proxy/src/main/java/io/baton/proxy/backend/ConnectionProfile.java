package io.baton.proxy.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Handshake;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The state of a connection to a node. Only clients with the same profile share one, so each has
 * its own rights and no more.
 *
 * @param credentials AUTH's arguments with one byte in each character, or none
 * @param readOnly whether the node is a replica that is to serve reads
 */
public record ConnectionProfile(
    List<String> credentials, boolean resp3, long database, boolean readOnly) {
  public static final ConnectionProfile ANONYMOUS =
      new ConnectionProfile(List.of(), false, 0, false);

  /**
   * Older servers refuse this or pass over parts of it, and answer READONLY instead of REDIRECT.
   */
  private static final byte[] CAPABILITIES = Capability.request(Capability.values());

  public ConnectionProfile withCredentials(List<String> given) {
    return new ConnectionProfile(given, resp3, database, readOnly);
  }

  public ConnectionProfile withResp3(boolean wanted) {
    return new ConnectionProfile(credentials, wanted, database, readOnly);
  }

  public ConnectionProfile withDatabase(long index) {
    return new ConnectionProfile(credentials, resp3, index, readOnly);
  }

  public ConnectionProfile forReplica() {
    return new ConnectionProfile(credentials, resp3, database, true);
  }

  /** The requests that bring a new connection into this state. */
  public Handshake handshake() {
    ConnectionProfile loggedIn = ANONYMOUS.withCredentials(credentials);
    Handshake handshake = Handshake.NONE;
    for (byte[] request : loggedIn.changesFrom(ANONYMOUS)) {
      handshake = handshake.then(request);
    }
    handshake = handshake.thenTry(CAPABILITIES);
    for (byte[] request : changesFrom(loggedIn)) {
      handshake = handshake.then(request);
    }
    return handshake;
  }

  /** The name of its user, with one byte in each character. */
  public String user() {
    return credentials.size() == 2 ? credentials.getFirst() : "default";
  }

  /**
   * The same for a connection that is in another state. It cannot go back to having no credentials.
   */
  public List<byte[]> changesFrom(ConnectionProfile old) {
    List<byte[]> requests = new ArrayList<>();
    if (!credentials.equals(old.credentials)) {
      requests.add(
          RespWriter.encode(
              Stream.concat(Stream.of("AUTH"), credentials.stream())
                  .map(word -> word.getBytes(ISO_8859_1))
                  .toList()));
    }
    if (resp3 != old.resp3) {
      requests.add(RespWriter.encode("HELLO", resp3 ? "3" : "2"));
    }
    if (database != old.database) {
      requests.add(RespWriter.encode("SELECT", Long.toString(database)));
    }
    if (readOnly && !old.readOnly) {
      requests.add(RespWriter.encode("READONLY"));
    }
    return requests;
  }

  /** Without the password. */
  @Override
  public String toString() {
    return "a connection to database " + database;
  }
}
