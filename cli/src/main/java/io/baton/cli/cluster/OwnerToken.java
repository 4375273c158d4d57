package io.baton.cli.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.baton.net.PrivateFiles;
import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * The token that a user's controllers on loopback make for themselves, and that the same user's
 * command line finds.
 *
 * <p>Any local user can listen on a port, so the token must not go to whatever answers there. A
 * controller therefore holds a lock on the byte of a second file that has its port's number, which
 * the kernel releases however the process ends. The token is sent only to a port whose byte is
 * locked.
 */
public final class OwnerToken {
  private static final int TOKEN_BYTES = 32;

  /** No port has this number. Its lock is held while the token is made. */
  private static final int CREATION_BYTE = 0;

  private final Path dir;
  private final Path tokenFile;
  private final Path lockFile;

  /** A controller's use of the token on one port, until it is closed. */
  public record Claim(String token, Path file, Closeable lock) implements Closeable {
    @Override
    public void close() throws IOException {
      lock.close();
    }

    /** Without the token. */
    @Override
    public String toString() {
      return file.toString();
    }
  }

  public OwnerToken(Path dir) {
    this.dir = dir;
    this.tokenFile = dir.resolve("controller-token");
    this.lockFile = dir.resolve("controller-ports.lock");
  }

  /** In the user's state directory, as the XDG convention names it. */
  public static OwnerToken ofThisUser() {
    Path state = Path.of(System.getenv().getOrDefault("XDG_STATE_HOME", ""));
    if (!state.isAbsolute()) {
      Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
      state = home.resolve(".local/state");
    }
    return new OwnerToken(state.resolve("baton"));
  }

  /** Makes the token if there is none yet. Members that start together all get the same. */
  public Claim claim(int port) throws IOException {
    PrivateFiles.createDirectories(dir);
    try {
      PrivateFiles.create(lockFile).close();
    } catch (FileAlreadyExistsException e) {
      // Another controller made it.
    }
    FileChannel locks = FileChannel.open(lockFile, READ, WRITE);
    try (FileLock _ = locks.lock(CREATION_BYTE, 1, /* shared= */ false)) {
      if (Files.notExists(tokenFile)) {
        byte[] random = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        PrivateFiles.replace(
            tokenFile, (HexFormat.of().formatHex(random) + "\n").getBytes(US_ASCII));
      }
      // Shared, so that a second controller on this port gets as far as hearing that it is in use.
      locks.lock(port, 1, /* shared= */ true);
      return new Claim(TokenOptions.inFile(tokenFile), tokenFile, locks);
    } catch (IOException e) {
      locks.close();
      throw e;
    }
  }

  /** The token if a controller of this user's is at that address, and otherwise nothing. */
  String forMember(Endpoint member) {
    try (FileChannel locks = FileChannel.open(lockFile, WRITE)) {
      boolean claimed = locks.tryLock(member.port(), 1, /* shared= */ false) == null;
      return claimed && InetAddress.getByName(member.host()).isLoopbackAddress()
          ? TokenOptions.inFile(tokenFile)
          : "";
    } catch (IOException e) {
      // No controller has made one. If this one wants a token, its refusal says how to give it.
      return "";
    }
  }
}
