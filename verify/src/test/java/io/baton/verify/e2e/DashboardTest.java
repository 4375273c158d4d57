package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.baton.cli.local.LocalController;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The dashboard in a real browser, worked by keyboard, and by touch. */
class DashboardTest {
  private static final String SCRIPT_KEY = "<script>document.title='owned'</script>";
  private static final PrintWriter SILENT = new PrintWriter(Writer.nullWriter());

  @AutoClose private final Servers servers;
  private final Path dir;

  DashboardTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void anOperatorWatchesAndSteersARebalanceAndASwitchover() throws Exception {
    List<Endpoint> nodes = new ArrayList<>();
    while (nodes.size() < 6) {
      nodes.add(servers.baton("--cluster-enabled", "yes"));
    }
    try (var browser = new Browser(dir.resolve("profile"))) {
      try (var controller =
          LocalController.start(dir.resolve("controller"), Servers.freeEndpoint().port())) {
        controller.require(
            new Request.Create(nodes.stream().map(Endpoint::toString).toList(), 1), SILENT);
        controller.require(
            new Request.Move(SlotSet.range(5461, 8999), nodes.getFirst().toString()), SILENT);
        fill(nodes.getFirst());
        try (var traffic =
            new CheckedTraffic(StockClient.connect(StockClient.Library.JEDIS, nodes.getFirst()))) {
          browser.open("http://" + controller.address() + "/");
          looksAround(browser, nodes);
          rebalances(browser, nodes);
          switchesOver(browser);
          worksOnAPhone(browser, nodes);
          traffic.awaitFullLap();
        }
        assertThat(browser.errors()).isEmpty();
        anotherSiteStartsNothing(browser, controller);
        browser.open("http://" + controller.address() + "/");
        browser.awaitText("#summary", "3 shards");
      }
      browser.awaitText("#offline", "No connection to the controller");
      browser.screenshot("offline");
    }
  }

  @Test
  void aTokenThatIsWrongOrGarbledIsSaidToBe() throws Exception {
    Endpoint address = Servers.freeEndpoint();
    Path token = Files.writeString(dir.resolve("token"), "right\n");
    try (var browser = new Browser(dir.resolve("profile"));
        var _ =
            new Invocation(dir, "controller", "--port", address.port(), "--token-file", token)) {
      eventually(() -> new Socket(address.host(), address.port()).close());
      browser.open("http://" + address + "/");
      String replace = Keys.chord(Keys.CONTROL, "a");

      browser.press("#token", "“right”", Keys.ENTER);
      browser.awaitText("#rejected", "curly quotes");
      browser.press("#token", replace, "wrong", Keys.ENTER);
      browser.awaitText("#rejected", "not this controller");
      browser.press("#token", replace, "right", Keys.ENTER);
      browser.awaitText("#summary", "manages no cluster yet");
    }
  }

  @Test
  void anOperatorGoesFromGroupToGroup() throws Exception {
    Endpoint cache = servers.baton();
    Endpoint jobs = servers.baton();
    try (var browser = new Browser(dir.resolve("profile"));
        var controller =
            LocalController.start(dir.resolve("controller"), Servers.freeEndpoint().port())) {
      controller.client().forGroup("cache");
      controller.require(new Request.Adopt(cache.toString()), SILENT);
      controller.client().forGroup("jobs");
      controller.require(new Request.Adopt(jobs.toString()), SILENT);

      browser.open("http://" + controller.address() + "/");
      browser.awaitText("#nodes", cache.toString());
      browser.press("#groups a:last-child", Keys.ENTER);

      browser.awaitText("#nodes", jobs.toString());
      browser.awaitText("#groups [aria-current]", "jobs");
      browser.screenshot("groups");
    }
  }

  private static void fill(Endpoint node) {
    try (StockClient client = StockClient.connect(StockClient.Library.JEDIS, node)) {
      client.mset().accept(Map.of(SCRIPT_KEY, "v".repeat(9 << 20)));
      for (int i = 0; i < 4000; i++) {
        client.mset().accept(Map.of("key" + i, "v".repeat(5000)));
      }
    }
  }

  private static void looksAround(Browser browser, List<Endpoint> nodes) throws IOException {
    browser.awaitText("#nodes", nodes.stream().map(Endpoint::toString).toArray(String[]::new));
    browser.awaitText("#findings", "uneven slots", SCRIPT_KEY);
    assertThat(browser.count("main script")).isZero();
    assertThat(browser.run("return document.title")).isEqualTo("Baton");
    browser.press("#map", Keys.ARROW_RIGHT, Keys.ARROW_DOWN);
    browser.awaitText("#slot", "Slot 256 on " + nodes.getFirst());
    browser.press("input[value=owner]", Keys.ARROW_RIGHT);
    browser.awaitText("#slot", "Highest: slot " + KeySlot.of(SCRIPT_KEY.getBytes(UTF_8)));
    browser.screenshot("memory");
    browser.press("input[value=memory]", Keys.ARROW_RIGHT);
    browser.awaitText("#slot", "of CPU a second");
    browser.press("input[value=owner]", Keys.SPACE);
    browser.press("#rebalance", Keys.ENTER);
    browser.press("#measure", Keys.ARROW_DOWN);
    browser.awaitText("#plan", "Keys");
    browser.press("#measure", Keys.ARROW_UP);
    browser.press("#dismiss", Keys.ENTER);
  }

  private void rebalances(Browser browser, List<Endpoint> nodes) throws IOException {
    RespClient source = servers.connect(nodes.getFirst());
    source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "100kb");
    startRebalance(browser);
    browser.press("[data-cancel]", Keys.ENTER);
    browser.awaitText("#events", "cancelled");

    startRebalance(browser);
    source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "1mb");
    browser.awaitText("#running", "MB of");
    browser.screenshot("rebalancing");
    source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "0");
    browser.awaitText("#events tr", "rebalance", "succeeded");
    browser.awaitText("#nodes", "5,461");
    eventually(
        () -> assertThat(browser.count("#charts line")).as("marks of handovers").isPositive());
  }

  private static void startRebalance(Browser browser) throws IOException {
    browser.press("#rebalance", Keys.ENTER);
    browser.awaitText("#plan", "Moves", "9,000 →");
    browser.screenshot("preview");
    browser.press("#start", Keys.ENTER);
    browser.awaitText("#running", "slots, ");
  }

  private static void switchesOver(Browser browser) throws IOException {
    Object successor =
        browser.run("return document.querySelector('[data-promote]').dataset.promote");
    browser.press("[data-promote]", Keys.ENTER);
    browser.awaitText("#plan", "No write is lost");
    browser.press("#start", Keys.ENTER);
    browser.awaitText("#nodes", successor + " primary, ok");
    browser.awaitText("#events tr", successor.toString(), "succeeded");
    browser.screenshot("afterwards");
  }

  private void worksOnAPhone(Browser browser, List<Endpoint> nodes) throws IOException {
    browser.becomePhone();
    browser.tap("#map");
    browser.awaitText("#slot", "Slot 8");
    browser.run(
        "document.querySelector('[data-promote]').scrollIntoView({block: 'center', inline:"
            + " 'start'}); document.getElementById('shards').scrollLeft = 0");
    browser.awaitOnScreen("[data-promote]", 40);

    for (Endpoint node : nodes) {
      servers.connect(node).require("CONFIG", "SET", "slot-migration-max-bandwidth", "1kb");
    }
    browser.press("#rebalance", Keys.ENTER);
    browser.press("#measure", "memory");
    browser.awaitText("#plan", "Moves", "Memory");
    browser.press("#start", Keys.ENTER);
    browser.awaitOnScreen("#running progress", 200);
    browser.screenshot("phone");
    browser.press("[data-cancel]", Keys.ENTER);
    browser.awaitText("#events tr", "cancelled");
  }

  /** The other site is given a valid plan, which it could not have read by itself. */
  private static void anotherSiteStartsNothing(Browser browser, LocalController controller)
      throws Exception {
    String plan = controller.client().plan(new Request.AutoRebalance(true, null, null, null)).id();
    int jobs = controller.client().jobs().size();
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(Ports.HOST), 0), 0);
    site.start();
    try {
      browser.open("http://" + Ports.HOST + ":" + site.getAddress().getPort());
      Object sent =
          browser.run(
              "return fetch('http://%s/v1/jobs', {method: 'POST', mode: 'no-cors', body: '{\"plan\": \"%s\"}'}).then(r => r.type)"
                  .formatted(controller.address(), plan));
      assertThat(sent).isEqualTo("opaque");
    } finally {
      site.stop(0);
    }
    assertThat(controller.client().jobs()).hasSize(jobs);
  }
}
