package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.controller.model.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alert rules and the Grafana dashboard that Baton ships. */
class AlertRulesTest {
  static final Path FILES = Path.of("..", "dist", "src", "chart", "monitoring");

  @TempDir Path dir;

  @Test
  void eachAlertFiresForItsFaultAlone() throws Exception {
    assertThat(
            Programs.tool(
                "promtool", "test rules " + FILES.resolve("../../test/prometheus-rules-test.yml")))
        .contains("SUCCESS");
  }

  @Test
  void everyQueryOfTheDashboardParses() throws Exception {
    List<String> queries =
        new ObjectMapper()
            .readTree(FILES.resolve("grafana-dashboard.json").toFile())
            .findValuesAsText("expr");
    List<Map<String, String>> rules =
        queries.stream()
            .map(
                query ->
                    Map.of(
                        "alert",
                        "Query" + queries.indexOf(query),
                        "expr",
                        query.replaceAll("\\$__\\w+", "5m")))
            .toList();
    Path file =
        Files.write(
            dir.resolve("rules.yml"),
            Json.write(Map.of("groups", List.of(Map.of("name", "dashboard", "rules", rules)))));

    assertThat(Programs.tool("promtool", "check rules " + file))
        .contains("SUCCESS: " + queries.size() + " rules");
  }
}
