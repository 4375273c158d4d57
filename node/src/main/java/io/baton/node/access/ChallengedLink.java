package io.baton.node.access;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.host.Environment;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A link on which nothing passes until both ends have shown that they know a secret. Each sends a
 * greeting with a random number, and then a signature of its role and both greetings. The dialler
 * signs first, so that a caller without it gets nothing to guess the secret from.
 */
final class ChallengedLink implements Link, Link.Listener {
  static final String MISMATCH = "it does not have the same cluster-bus-secret";

  /** The last character is the version. */
  private static final byte[] MARK = "BSec1".getBytes(US_ASCII);

  private static final int GREETING_BYTES = MARK.length + 32;
  private static final int SIGNATURE_BYTES = 32;
  private static final String ALGORITHM = "HmacSHA256";
  private static final long LIMIT_MILLIS = 10_000;

  private final byte[] secret;
  private final boolean dialled;
  private final Consumer<Endpoint> onMismatch;
  private final byte[] greeting;
  private final Scheduler.Timer deadline;
  private final Link link;
  private final ByteBuffer heard = ByteBuffer.allocate(GREETING_BYTES + SIGNATURE_BYTES);
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private Function<Link, Listener> acceptor = _ -> this;
  private Runnable whenSettled = () -> {};
  private @Nullable Listener listener;
  private boolean proved;

  private ChallengedLink(
      Environment world,
      byte[] secret,
      boolean dialled,
      Consumer<Endpoint> onMismatch,
      Function<Listener, Link> opener) {
    this.secret = secret;
    this.dialled = dialled;
    this.onMismatch = onMismatch;
    this.greeting = world.host().unguessableBytes(GREETING_BYTES);
    System.arraycopy(MARK, 0, greeting, 0, MARK.length);
    this.deadline = world.scheduler().schedule(LIMIT_MILLIS, () -> closed("it did not answer"));
    this.link = opener.apply(this);
    link.send(greeting);
  }

  static Link dial(
      Environment world,
      byte[] secret,
      Endpoint endpoint,
      Listener listener,
      Consumer<Endpoint> onMismatch) {
    var link =
        new ChallengedLink(
            world, secret, true, onMismatch, events -> world.dialer().dial(endpoint, events));
    link.listener = listener;
    return link;
  }

  /** The acceptor is given the link only once the caller has proved itself. */
  static ChallengedLink accept(
      Environment world,
      byte[] secret,
      Link accepted,
      Function<Link, Listener> acceptor,
      Consumer<Endpoint> onMismatch) {
    var link = new ChallengedLink(world, secret, false, onMismatch, _ -> accepted);
    link.acceptor = acceptor;
    return link;
  }

  /** Runs an action once, when the link is proved or closed. */
  void whenSettled(Runnable action) {
    whenSettled = action;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (proved) {
      link.write(bytes, offset, length);
    } else {
      unsent.write(bytes, offset, length);
    }
  }

  @Override
  public void write(ReadableByteChannel content, int length) {
    if (proved) {
      link.write(content, length);
    } else {
      Link.super.write(content, length);
    }
  }

  @Override
  public void flush() {
    link.flush();
  }

  @Override
  public long unsentBytes() {
    return link.unsentBytes() + unsent.size();
  }

  @Override
  public void handOver(Listener next) {
    listener = next;
  }

  @Override
  public void close() {
    settle();
    listener = null;
    link.close();
  }

  @Override
  public Endpoint local() {
    return link.local();
  }

  @Override
  public Endpoint remote() {
    return link.remote();
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    int taken = Math.min(length, heard.remaining());
    if (taken > 0) {
      hear(bytes, offset, taken);
    }
    if (proved && listener != null && taken < length) {
      listener.received(bytes, offset + taken, length - taken);
    }
  }

  @Override
  public void drained() {
    if (proved && listener != null) {
      listener.drained();
    }
  }

  @Override
  public void closed(String reason) {
    Listener last = listener;
    close();
    if (last != null) {
      last.closed(reason);
    }
  }

  private void hear(byte[] bytes, int offset, int length) {
    boolean wasGreeted = heard.position() >= GREETING_BYTES;
    heard.put(bytes, offset, length);
    if (heard.position() < GREETING_BYTES) {
      return;
    }
    byte[] theirs = Arrays.copyOf(heard.array(), GREETING_BYTES);
    if (!Arrays.equals(MARK, Arrays.copyOf(theirs, MARK.length))) {
      refuse();
      return;
    }
    if (dialled && !wasGreeted) {
      link.send(sign(dialled, greeting, theirs));
    }
    if (!heard.hasRemaining()) {
      byte[] signature = Arrays.copyOfRange(heard.array(), GREETING_BYTES, heard.capacity());
      if (MessageDigest.isEqual(signature, sign(!dialled, theirs, greeting))) {
        open(theirs);
      } else {
        refuse();
      }
    }
  }

  private void open(byte[] theirs) {
    settle();
    proved = true;
    if (!dialled) {
      link.send(sign(dialled, greeting, theirs));
      listener = acceptor.apply(this);
    } else if (listener != null) {
      link.send(unsent.toByteArray());
      unsent.reset();
      listener.connected();
      if (link.unsentBytes() == 0) {
        drained();
      }
    }
  }

  private void refuse() {
    onMismatch.accept(link.remote());
    closed(MISMATCH);
  }

  private void settle() {
    deadline.cancel();
    whenSettled.run();
    whenSettled = () -> {};
  }

  private byte[] sign(boolean asDialler, byte[] signers, byte[] others) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret, ALGORITHM));
      mac.update((byte) (asDialler ? 1 : 0));
      mac.update(signers);
      return mac.doFinal(others);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }
}
