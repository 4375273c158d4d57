package io.baton.cluster.link;

import io.baton.cluster.wire.Packet;
import java.util.List;
import javax.crypto.SecretKey;

/**
 * The passwords with which a node authenticates bus links, as keys for {@link #ALGORITHM}.
 *
 * @param required whether other nodes must authenticate
 * @param offered what it proves to a node that it dials
 * @param accepted what a node that calls may prove
 */
public record BusPasswords(boolean required, List<SecretKey> offered, List<SecretKey> accepted) {
  public static final String ALGORITHM = "HmacSHA256";
  public static final int MAX_OFFERED = Packet.Proof.MAX_SIGNATURES;
  public static final int MAX_ACCEPTED = 64;

  public static final BusPasswords NONE = new BusPasswords(false, List.of(), List.of());

  /** Leaves out duplicates, and then the keys beyond the limits. */
  public BusPasswords {
    offered = offered.stream().distinct().limit(MAX_OFFERED).toList();
    accepted = accepted.stream().distinct().limit(MAX_ACCEPTED).toList();
  }

  boolean isEmpty() {
    return accepted.isEmpty() && offered.isEmpty();
  }
}
