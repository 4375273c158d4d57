package io.baton.node.config;

import static io.baton.node.config.Directives.CLUSTER_ENABLED;
import static io.baton.node.config.Directives.CLUSTER_PORT;
import static io.baton.node.config.Directives.MAXCLIENTS;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.Directives.REPL_BACKLOG_SIZE;
import static io.baton.node.config.Directives.REPL_TIMEOUT;
import static io.baton.node.config.Directives.SAVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private final Settings settings = new Settings();

  @ParameterizedTest
  @CsvSource({"7,7", "7b,7", "7k,7000", "7KB,7168", "2m,2000000", "2Mb,2097152", "3gb,3221225472"})
  void sizesTakeUnitsInAnyCase(String text, long bytes) {
    settings.configSet(List.of("REPL-Backlog-Size", text));

    assertThat(settings.get(REPL_BACKLOG_SIZE)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          repl-timeout       | x             | argument couldn't be parsed into an integer
          repl-timeout       | 0             | argument must be between 1 and 2147483647 inclusive
          repl-backlog-size  | -1            | argument must be a memory value
          repl-backlog-size  | 99999999999gb | argument must be a memory value
          proto-max-bulk-len | 1kb           | argument must be between 1048576 and 9223372036854775807 inclusive
          hz                 | -1            | argument must be between 0 and 2147483647 inclusive
          protected-mode     | maybe         | argument must be 'yes' or 'no'
          save               | 1             | Invalid save parameters
          save               | 0 1           | Invalid save parameters
          dir                | /tmp          | can't set protected config
          databases          | 2             | can't set immutable config
          MaxClients         | 6             | duplicate parameter
          daemonize          | yes           | can't set immutable config
          """)
  void refusedConfigSetChangesNothing(String name, String value, String refusal) {
    assertThatThrownBy(() -> settings.configSet(List.of("maxclients", "5", name, value)))
        .hasMessage("CONFIG SET failed (possibly related to argument '%s') - %s", name, refusal);
    assertThat(settings.configGet(_ -> true)).isEqualTo(new Settings().configGet(_ -> true));
  }

  @Test
  void ceilingsAboveBatonsOwnAreKeptAsGiven() {
    settings.configSet(List.of("proto-max-bulk-len", "1gb", "client-query-buffer-limit", "4gb"));
    assertThat(settings.configGet("proto-max-bulk-len"::equals)).containsValue("1073741824");
    assertThat(settings.maxBulkBytes()).isEqualTo(512 << 20);
    assertThat(settings.maxQueryBytes()).isEqualTo(1 << 30);
  }

  @Test
  void directivesWithoutEffectAreKeptAndNamedOnceTheyAreChanged() {
    settings.configSet(List.of("hz", "9999", "dynamic-hz", "yes", "slave-lazy-flush", "no"));
    assertThat(settings.configGet("hz"::equals)).containsValue("500");
    assertThat(settings.ignored()).containsExactly("hz", "replica-lazy-flush");
  }

  @Test
  void oldNamesShareTheValue() {
    settings.configSet(List.of("slave-read-only", "NO"));

    assertThat(settings.configGet(name -> name.endsWith("-read-only")))
        .containsExactly(entry("replica-read-only", "no"), entry("slave-read-only", "no"));
  }

  @Test
  void observersSeeTheWholeChangeAndOnlyRealChanges() {
    var seen = new ArrayList<Integer>();
    settings.onChange(MAXCLIENTS, () -> seen.add(settings.get(REPL_TIMEOUT)));

    settings.configSet(List.of("maxclients", "5", "repl-timeout", "7"));
    settings.configSet(List.of("maxclients", "5", "repl-timeout", "8"));

    assertThat(seen).containsExactly(7);
  }

  @Test
  void saveLinesReplaceTheDefaultThenAddUpButConfigSetReplaces() {
    settings.load("save", List.of("900", "1"));
    settings.load("save", List.of("60 5"));
    assertThat(settings.get(SAVE)).containsExactly(new SavePoint(900, 1), new SavePoint(60, 5));

    settings.configSet(List.of("save", "1 2"));
    assertThat(settings.get(SAVE)).containsExactly(new SavePoint(1, 2));

    settings.load("save", List.of(""));
    assertThat(settings.get(SAVE)).isEmpty();
  }

  @Test
  void clusterModeNeedsARealBusPort() {
    settings.set(PORT, 60_000);
    assertThat(settings.conflicts()).isEmpty();
    settings.set(CLUSTER_ENABLED, true);
    assertThat(settings.conflicts()).singleElement().asString().contains("port 70000");

    settings.set(CLUSTER_PORT, 6000);
    assertThat(settings.conflicts()).isEmpty();
    assertThat(settings.busPort()).isEqualTo(6000);
  }

  @Test
  void clusterModeRefusesReplicaof() {
    settings.load("slaveof", List.of("primary", "6379"));
    settings.set(CLUSTER_ENABLED, true);

    assertThat(settings.conflicts())
        .singleElement()
        .asString()
        .contains("not allowed in cluster mode");
  }

  @Property(seed = "1", tries = 300)
  void anyTextIsRefusedCleanlyOrReadsBackAsTheSameValue(
      @ForAll @StringLength(max = 22) @Chars({'0', '1', '9', '-', ' ', 'k', 'b', '/', '\0'})
          String text) {
    for (Directive<?> directive : Directives.all()) {
      var first = new Settings();
      Throwable refusal = catchThrowable(() -> first.load(directive.name(), List.of(text)));
      if (refusal != null) {
        assertThat(refusal).isInstanceOf(ConfigException.class);
        continue;
      }
      var second = new Settings();
      second.load(
          directive.name(), List.copyOf(first.configGet(directive.name()::equals).values()));
      assertThat((Object) second.get(directive)).isEqualTo(first.get(directive));
    }
  }
}
