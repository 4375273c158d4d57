package io.baton.protocol.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the tables of docs/reference/commands.md in step with the declarations. */
class CommandPageTest {
  private static final Path PAGE = Path.of("../docs/reference/commands.md");
  private static final String BEGIN = "<!-- Generated from the command declarations. -->\n";
  private static final String END = "<!-- End of the generated part. -->\n";

  @Test
  void thePageListsEveryCommandAsItIsDeclared() throws IOException {
    // Maven runs tests in their module, and other launchers at the root.
    Path file = Files.exists(PAGE) ? PAGE : PAGE.subpath(1, PAGE.getNameCount());
    String page = Files.readString(file);
    String fresh =
        page.substring(0, page.indexOf(BEGIN))
            + BEGIN
            + tables()
            + page.substring(page.indexOf(END));
    if (Boolean.getBoolean("baton.regenerate")) {
      Files.writeString(file, fresh);
    }

    assertThat(Files.readString(file))
        .withFailMessage(
            "docs/reference/commands.md is stale. Regenerate it with:"
                + " mvn -pl protocol test -Dtest=CommandPageTest -Dbaton.regenerate=true")
        .isEqualTo(fresh);
  }

  private static String tables() {
    return CommandSpecs.ALL.stream()
        .sorted(Comparator.comparing(CommandSpec::name))
        .collect(Collectors.groupingBy(CommandSpec::group, TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(group -> table(group.getKey(), group.getValue()))
        .collect(joining("", "\n", ""));
  }

  private static String table(String group, List<CommandSpec> specs) {
    String title = Character.toUpperCase(group.charAt(0)) + group.substring(1);
    return specs.stream()
        .filter(spec -> spec.arity() != -2 || CommandSpecs.subcommandsOf(spec).isEmpty())
        .map(
            spec ->
                "| `%s` | %s | %s |\n"
                    .formatted(
                        spec.usage().replace("|", "\\|"),
                        spec.summary(),
                        spec.proxy() instanceof ProxyPolicy.Refused ? "no" : "yes"))
        .collect(
            joining(
                "",
                "## " + title + "\n\n| Command | What it does | Proxy |\n|---|---|---|\n",
                "\n"));
  }
}
