package io.baton.proxy.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.net.EventLoop;
import io.baton.proxy.LoopFaults;
import io.baton.proxy.admission.DefaultUserProbe.Verdict;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.helpers.NOPLogger;

/** The node is real and on loopback. The clients' addresses are only named. */
@Timeout(60)
class DefaultUserProbeTest {
  private static final Endpoint LOCAL = new Endpoint("127.0.0.1", 1);
  private static final Endpoint REMOTE = new Endpoint("192.0.2.1", 1);

  @AutoClose private final Servers servers;

  @AutoClose
  private final EventLoop loop = new EventLoop("probe", new LoopFaults(NOPLogger.NOP_LOGGER));

  private final Endpoint node;

  DefaultUserProbeTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    node = servers.baton();
  }

  @Test
  void aClientIsJudgedAsTheNodeWouldJudgeIt() throws IOException {
    var probe =
        new DefaultUserProbe(loop, loop.dialer(), () -> List.of(node), /* protectedMode= */ true);
    RespClient admin = servers.connect(node);
    assertThat(ask(probe, LOCAL)).isEqualTo(Verdict.LOGGED_IN);
    assertThat(ask(probe, REMOTE)).isEqualTo(Verdict.DENIED);

    admin.require("CONFIG", "SET", "protected-mode", "no");
    assertThat(ask(probe, REMOTE)).isEqualTo(Verdict.LOGGED_IN);

    admin.require("CONFIG", "SET", "protected-mode", "yes", "requirepass", "secret");
    assertThat(ask(probe, REMOTE)).isEqualTo(Verdict.NEEDS_PASSWORD);

    admin.require("ACL", "SETUSER", "default", "nopass", "-config");
    assertThat(ask(probe, REMOTE)).isEqualTo(Verdict.DENIED);
  }

  @Test
  void theOperatorMayWaiveProtection() {
    var probe =
        new DefaultUserProbe(loop, loop.dialer(), () -> List.of(node), /* protectedMode= */ false);
    assertThat(ask(probe, REMOTE)).isEqualTo(Verdict.LOGGED_IN);
  }

  @Test
  void withoutAnAnswerNobodyIsLetIn() throws IOException {
    Endpoint nobody = Servers.freeEndpoint();
    assertThat(ask(new DefaultUserProbe(loop, loop.dialer(), () -> List.of(nobody), true), LOCAL))
        .isEqualTo(Verdict.UNKNOWN);
    assertThat(
            ask(
                new DefaultUserProbe(loop, loop.dialer(), () -> List.of(nobody, node), true),
                LOCAL))
        .isEqualTo(Verdict.LOGGED_IN);
  }

  private Verdict ask(DefaultUserProbe probe, Endpoint client) {
    var verdict = new CompletableFuture<Verdict>();
    loop.execute(() -> probe.ask(client, verdict::complete));
    return verdict.join();
  }
}
