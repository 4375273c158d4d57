package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code baton cluster acl} and {@code config}, beside a stock client that logs in. */
@Timeout(600)
class UsersUnderLoadTest {
  private final Path dir;
  @AutoClose private final Servers servers;

  UsersUnderLoadTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  @Tag("long")
  void aChangedUserOutlastsAddShardAndASwitchoverAndIsSaved() throws Exception {
    try (var controllers = new Controllers(dir, 1)) {
      List<Endpoint> nodes = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        nodes.add(start(i));
      }
      controllers.cluster("create " + nodes.get(0) + " " + nodes.get(1) + " --yes");
      Path password = Files.writeString(dir.resolve("password"), "second-secret\r\n");
      String printed =
          controllers.cluster(
              "acl setuser shop on >first-secret ~* +@all -@admin -hset +cluster|slots --yes");
      try (var traffic =
          new CheckedTraffic(StockClient.jedis(nodes.getFirst(), "shop", "first-secret"))) {
        traffic.awaitFullLap();
        printed += controllers.cluster("acl setuser shop >file:" + password + " +hset --yes");
        printed += controllers.cluster("config set maxmemory 1gb list-max-listpack-size -3 --yes");
        controllers.cluster("add-shard " + nodes.get(2) + " " + nodes.get(3) + " --yes");
        traffic.awaitFullLap();
        controllers.cluster("switchover " + nodes.get(2) + " --yes");
        traffic.awaitFullLap();
      }

      servers.connect(nodes.get(3)).require("AUTH", "shop", "second-secret");
      assertThat(controllers.cluster("config get maxmem*y"))
          .containsPattern("maxmemory +all +1073741824");
      printed +=
          controllers.cluster("acl list")
              + controllers.cluster("events")
              + controllers.cluster("jobs 2 --json");
      assertThat(printed)
          .containsPattern("shop +all +on")
          .doesNotContain("-secret")
          .doesNotContainPattern("\\p{XDigit}{64}");
      assertThat(Files.readString(dir.resolve("3.conf")))
          .contains("maxmemory ")
          .doesNotContain("user shop");
      assertThat(Files.readString(dir.resolve("3.acl"))).contains("user shop on");
      assertThat(Files.readString(dir.resolve("2.conf"))).contains("maxmemory ", "user shop on");
    }
  }

  /** Every second node has an ACL file. */
  private Endpoint start(int number) throws IOException {
    String users =
        number % 2 == 0 ? "" : "aclfile " + Files.createFile(dir.resolve(number + ".acl"));
    return servers.batonWith(
        Files.writeString(dir.resolve(number + ".conf"), "cluster-enabled yes\n" + users));
  }
}
