package io.baton.cluster.link;

import io.baton.cluster.link.Links.BusLink;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.wire.MalformedPacketException;
import io.baton.cluster.wire.Packet.Challenge;
import io.baton.cluster.wire.Packet.Proof;
import io.baton.cluster.wire.PacketWriter;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * One link's challenge and response, by which both ends show that they have a password in common.
 *
 * <p>Either end begins a round by sending a nonce, and the other answers with its own. The dialler
 * then signs both nonces with each password that it offers. The acceptor signs them with the one
 * that it accepts, or sends no signature. The dialler goes first so that a caller gets nothing from
 * which to guess a password. Signatures also cover the acceptor's ID, so whoever takes over a
 * member's address cannot get a proved link by passing the packets on to another member.
 */
final class Authentication {
  enum Outcome {
    PROVED,
    FAILED,
    /** The other end has the password, but is not the node that was dialled. */
    WRONG_NODE
  }

  private static final byte BY_DIALLER = 1;
  private static final byte BY_ACCEPTOR = 0;

  private final BusLink link;
  private final BusSecurity security;
  private byte @Nullable [] myNonce;
  private byte @Nullable [] theirNonce;

  /** As they were when the latest round used them. */
  private BusPasswords tried = BusPasswords.NONE;

  private boolean proved;

  Authentication(BusLink link, BusSecurity security) {
    this.link = link;
    this.security = security;
  }

  boolean isProved() {
    return proved;
  }

  /** Whether there are passwords that no round has failed with. */
  boolean isWorthTrying() {
    BusPasswords passwords = security.passwords();
    return !passwords.isEmpty() && !passwords.equals(tried);
  }

  /** Begins a round, unless one is under way. */
  void begin() {
    if (myNonce == null) {
      myNonce = security.nonce(Challenge.NONCE_BYTES);
      link.sendAhead(new Challenge(myNonce));
    }
  }

  void hear(Challenge challenge) throws MalformedPacketException {
    if (theirNonce != null) {
      throw new MalformedPacketException("it sent a second challenge in place of a proof");
    }
    theirNonce = challenge.nonce();
    begin();
    if (link.isDialled()) {
      tried = security.passwords();
      NodeId wanted = link.expected;
      link.sendAhead(
          new Proof(
              wanted, tried.offered().stream().map(key -> sign(key, BY_DIALLER, wanted)).toList()));
    }
  }

  /** Ends the round. */
  Outcome hear(Proof proof, NodeId myId) throws MalformedPacketException {
    if (theirNonce == null) {
      throw new MalformedPacketException("it sent a proof before its challenge");
    }
    Outcome outcome = link.isDialled() ? checkAcceptor(proof) : answerDialler(proof, myId);
    proved = outcome == Outcome.PROVED;
    myNonce = null;
    theirNonce = null;
    return outcome;
  }

  private Outcome answerDialler(Proof proof, NodeId myId) {
    tried = security.passwords();
    SecretKey key = signerOf(proof, BY_DIALLER, tried.accepted());
    if (key == null) {
      link.sendAhead(new Proof(null, List.of()));
      return Outcome.FAILED;
    }
    link.sendAhead(new Proof(myId, List.of(sign(key, BY_ACCEPTOR, myId))));
    return outcome(proof.acceptor(), myId);
  }

  private Outcome checkAcceptor(Proof proof) {
    NodeId acceptor = proof.acceptor();
    return acceptor == null || signerOf(proof, BY_ACCEPTOR, tried.offered()) == null
        ? Outcome.FAILED
        : outcome(link.expected, acceptor);
  }

  private static Outcome outcome(@Nullable NodeId wanted, NodeId reached) {
    return wanted == null || wanted.equals(reached) ? Outcome.PROVED : Outcome.WRONG_NODE;
  }

  private @Nullable SecretKey signerOf(Proof proof, byte role, List<SecretKey> candidates) {
    for (SecretKey key : candidates) {
      byte[] expected = sign(key, role, proof.acceptor());
      if (proof.signatures().stream().anyMatch(each -> MessageDigest.isEqual(expected, each))) {
        return key;
      }
    }
    return null;
  }

  private byte[] sign(SecretKey key, byte role, @Nullable NodeId acceptor) {
    try {
      Mac mac = Mac.getInstance(BusPasswords.ALGORITHM);
      mac.init(key);
      mac.update(role);
      mac.update(link.isDialled() ? myNonce : theirNonce);
      mac.update(link.isDialled() ? theirNonce : myNonce);
      return mac.doFinal(PacketWriter.idOrZeros(acceptor));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + BusPasswords.ALGORITHM, e);
    }
  }
}
