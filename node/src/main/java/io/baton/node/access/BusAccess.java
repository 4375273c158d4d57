package io.baton.node.access;

import static io.baton.node.config.SecurityDirectives.CLUSTER_BUS_SECRET;
import static io.baton.node.config.SecurityDirectives.PRIMARYAUTH;
import static io.baton.node.config.SecurityDirectives.PRIMARYUSER;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.link.BusPasswords;
import io.baton.cluster.link.BusSecurity;
import io.baton.node.config.Settings;
import io.baton.node.host.Host;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Gives the cluster bus the protection that the client port has. A node may use the bus if it knows
 * a password with which it could introduce itself, or copy all the data, as a client. Users keep
 * only the SHA-256 of a password, so that is the key.
 */
public final class BusAccess implements BusSecurity {
  private static final CommandSpec MEET = CommandSpecs.named("cluster|meet").orElseThrow();
  private static final CommandSpec PSYNC = CommandSpecs.named("psync").orElseThrow();

  private final Settings settings;
  private final Users users;
  private final Host host;
  private @Nullable BusPasswords passwords;

  public BusAccess(Settings settings, Users users, Host host) {
    this.settings = settings;
    this.users = users;
    this.host = host;
    Runnable forget = () -> passwords = null;
    users.onChange(forget);
    settings.onChange(PRIMARYAUTH, forget);
    settings.onChange(PRIMARYUSER, forget);
  }

  @Override
  public BusPasswords passwords() {
    if (passwords == null) {
      passwords = collectPasswords();
    }
    return passwords;
  }

  @Override
  public boolean isProtectedFrom(Endpoint caller) {
    return users.isProtectedFrom(caller);
  }

  @Override
  public boolean hasSecret() {
    return !settings.get(CLUSTER_BUS_SECRET).isEmpty();
  }

  @Override
  public boolean provesSecret(Link link) {
    return link instanceof ChallengedLink;
  }

  @Override
  public byte[] nonce(int length) {
    return host.unguessableBytes(length);
  }

  private BusPasswords collectPasswords() {
    List<SecretKey> own = new ArrayList<>();
    if (!settings.get(PRIMARYAUTH).isEmpty()) {
      own.add(key(User.hash(settings.get(PRIMARYAUTH).getBytes(UTF_8))));
    }
    // With both, two nodes have one in common at every step of a change of password.
    String name = settings.get(PRIMARYUSER);
    User nodeUser = users.named(name.isEmpty() ? User.DEFAULT_NAME : ByteText.of(name));
    Stream.ofNullable(nodeUser).flatMap(BusAccess::keysOf).forEach(own::add);

    List<SecretKey> accepted =
        Stream.concat(own.stream(), users.all().stream().flatMap(BusAccess::keysOf))
            .distinct()
            .limit(BusPasswords.MAX_ACCEPTED)
            .toList();
    User anonymous = users.defaultUser();
    boolean required = !(anonymous.isOpen() && anonymous.mayRun(MEET));
    // Other users' passwords are a last resort: whoever is dialled can test guesses at them.
    return new BusPasswords(required, own.isEmpty() ? accepted : own, accepted);
  }

  private static Stream<SecretKey> keysOf(User user) {
    return user.mayRun(MEET) || user.mayRun(PSYNC)
        ? user.passwordHashes().stream().map(BusAccess::key)
        : Stream.empty();
  }

  private static SecretKey key(String passwordHash) {
    return new SecretKeySpec(HexFormat.of().parseHex(passwordHash), BusPasswords.ALGORITHM);
  }
}
