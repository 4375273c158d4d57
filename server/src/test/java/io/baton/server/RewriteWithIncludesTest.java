package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CONFIG REWRITE, when part of the configuration is where it cannot write. */
class RewriteWithIncludesTest {
  private final Path dir;
  private final Path main;
  private final Path included;

  RewriteWithIncludesTest(@TempDir Path dir) throws IOException {
    this.dir = dir;
    included = dir.resolve("more.conf");
    main = Files.writeString(dir.resolve("baton.conf"), "include " + included + "\n");
  }

  @Test
  void anIncludedUserStaysInItsFile() throws Exception {
    Files.writeString(included, "user default on nopass ~* +@all\nuser app on >old +ping\n");
    run("", "CONFIG REWRITE");

    assertThat(main).content().doesNotContain("user ");
    Files.writeString(included, "user app on >new +ping\n");
    assertThat(run("", "AUTH app new", "PING").asText()).isEqualTo("PONG");
  }

  @Test
  void changesToIncludedUsersOutliveRestarts() throws Exception {
    Files.writeString(included, "user changed on >old ~* +@all\nuser deleted on >old ~* +@all\n");
    Reply changed =
        run(
            "",
            "ACL SETUSER changed resetpass >new -set",
            "ACL DELUSER deleted",
            "CONFIG REWRITE",
            "ACL GETUSER changed");
    run("", "CONFIG REWRITE");

    assertThat(run("", "ACL GETUSER changed")).hasToString(changed.toString());
    assertThatThrownBy(() -> run("", "AUTH deleted old")).hasMessageContaining("WRONGPASS");
  }

  @Test
  void argumentsThatWereWrittenDownCanBeGivenAgain() throws Exception {
    Files.writeString(included, "");
    String arguments = "--user app on >word +ping --save 900 1";
    run(arguments, "CONFIG REWRITE");
    run(arguments, "CONFIG REWRITE");

    assertThat(run("", "AUTH app word", "PING").asText()).isEqualTo("PONG");
    assertThat(run("", "CONFIG GET save").asList().getLast().asText()).isEqualTo("900 1");
  }

  @Test
  void oneFileStillCannotDeclareAUserTwice() throws Exception {
    Files.writeString(included, "user app on\nuser app off\n");

    assertThatThrownBy(() -> run("", "PING")).hasMessageContaining("Duplicate user 'app'");
  }

  @Test
  void anIncludedPasswordIsNotCopied() throws Exception {
    Files.writeString(included, "requirepass hush\nmasterauth hush\n");

    run("", "AUTH hush", "CONFIG REWRITE");

    assertThat(main).content().doesNotContain("hush");
  }

  @Test
  void aPasswordsFileDoesNotUndoAChange() throws Exception {
    Files.writeString(included, "old\n");
    Files.writeString(main, "requirepass unused\nrequirepass-file " + included + "\n");

    run("", "AUTH old", "CONFIG SET requirepass new", "CONFIG REWRITE");

    assertThat(run("", "AUTH new").asText()).isEqualTo("OK");
  }

  /** Starts a node, sends it commands that must succeed, stops it, and gives the last reply. */
  private Reply run(String options, String... commands) throws Exception {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    var arguments = new ArrayList<>(List.of("" + main, "--bind", "127.0.0.1", "--port", "" + port));
    arguments.addAll(List.of("--dir", "" + dir, "--logfile", "" + dir.resolve("log")));
    arguments.addAll(options.isEmpty() ? List.of() : List.of(options.split(" ", -1)));
    try (var server = BatonServer.start(Configuration.fromArguments(arguments))) {
      server.awaitReady();
      try (var client =
          RespClient.connect(new Endpoint("127.0.0.1", port), Duration.ofSeconds(30))) {
        List<Reply> replies = new ArrayList<>();
        for (String command : commands) {
          replies.add(client.require(command.split(" ", -1)));
        }
        return replies.getLast();
      }
    }
  }
}
