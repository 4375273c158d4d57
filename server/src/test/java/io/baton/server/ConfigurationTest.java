package io.baton.server;

import static io.baton.node.config.Directives.BIND;
import static io.baton.node.config.Directives.DBFILENAME;
import static io.baton.node.config.Directives.MAXCLIENTS;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.SAVE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.baton.node.config.SavePoint;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.runtime.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void fileReadsTheSameHoweverItWasSavedOrTyped(String newline) throws Exception {
    String text = "\uFEFFPORT\t7001  \n\n  # it's a comment\nDbFileName \"my data.rdb\"\nbind a -b";
    Settings settings = read(write("a.conf", text.replace("\n", newline)));

    assertThat(settings.get(PORT)).isEqualTo(7001);
    assertThat(settings.get(DBFILENAME)).isEqualTo("my data.rdb");
    assertThat(settings.get(BIND)).containsExactly("a", "-b");
  }

  @Test
  void argumentsCountAsTheLastLines() throws Exception {
    String file = write("a.conf", "port 1\nsave 900 1");
    Settings settings = read(file, "--port", "2", "--save", "60", "5", "--slaveof", "host", "3");

    assertThat(settings.get(PORT)).isEqualTo(2);
    assertThat(settings.get(SAVE)).containsExactly(new SavePoint(900, 1), new SavePoint(60, 5));
    assertThat(settings.get(REPLICAOF)).contains(new Endpoint("host", 3));
  }

  @Test
  void nameAndValuesMayShareAnArgument() throws Exception {
    Settings settings = read("--port=2", "--maxclients 3", "--save", "--replicaof", "host 4");

    assertThat(settings.get(PORT)).isEqualTo(2);
    assertThat(settings.get(MAXCLIENTS)).isEqualTo(3);
    assertThat(settings.get(SAVE)).isEmpty();
    assertThat(settings.get(REPLICAOF)).contains(new Endpoint("host", 4));
  }

  @Test
  void includedFilesAreReadInPlaceAndInOrderOfName() throws Exception {
    write("2.part", "port 3");
    write("1.part", "port 2\nmaxclients 2");
    Settings settings = read(write("a.conf", "port 1\ninclude " + dir + "/*.part\nmaxclients 9"));

    assertThat(settings.get(PORT)).isEqualTo(3);
    assertThat(settings.get(MAXCLIENTS)).isEqualTo(9);
  }

  @Test
  void argumentsAreSplitAsValkeySplitsThem() throws Exception {
    for (List<String> noSaves :
        List.of(
            List.of("--save \"\""),
            List.of("--save ''"),
            List.of("--save", "\"\""),
            List.of("--save"))) {
      assertThat(Configuration.fromArguments(noSaves).get(SAVE)).isEmpty();
    }
    Settings settings =
        read(
            "--requirepass",
            "--dashes",
            "--dbfilename 'a b'",
            "--replicaof host",
            "4",
            "--masterauth=x 'y");
    assertThat(settings.get(SecurityDirectives.REQUIREPASS)).isEqualTo("--dashes");
    assertThat(settings.get(DBFILENAME)).isEqualTo("a b");
    assertThat(settings.get(REPLICAOF)).contains(new Endpoint("host", 4));
    assertThat(settings.get(SecurityDirectives.PRIMARYAUTH)).isEqualTo("x 'y");
  }

  @Test
  void standardInputComesBetweenTheFileAndTheArguments() throws Exception {
    var input = new ByteArrayInputStream("port 2\nmaxclients 2".getBytes(ISO_8859_1));
    Settings settings =
        Configuration.fromArguments(
            List.of(write("a.conf", "port 1"), "--maxclients", "3", "-"), input);
    assertThat(settings.get(PORT)).isEqualTo(2);
    assertThat(settings.get(MAXCLIENTS)).isEqualTo(3);
  }

  @Test
  void wildcardsMayMatchNothingAndPassOverHiddenFiles() throws Exception {
    Files.createDirectories(dir.resolve("one/sub.conf"));
    write("one/port.conf", "port 2");
    write("one/.port.conf", "damaged");
    write("near.conf", "maxclients 3");
    String text = "include @/absent/*.conf\ninclude @/o*/*.conf\ndir @\ninclude near.conf";
    Settings settings = read(write("a.conf", text.replace("@", dir.toString())));
    assertThat(settings.get(PORT)).isEqualTo(2);
    assertThat(settings.get(MAXCLIENTS)).isEqualTo(3);
  }

  @Test
  void allProblemsAreReportedAtOnce() throws Exception {
    String file =
        write(
            "a.conf",
"""
prot 1
loadmodule bloom.so
user app +gett
include absent.conf
cluster-enabled yes
replicaof a 1
""");
    assertThat(catchThrowable(() -> read(file, "--hz", "x")).getMessage().replace(file, "").lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo(":1: 'prot 1': unknown directive"),
            line -> assertThat(line).isEqualTo(":2: 'loadmodule bloom.so': Baton has no modules"),
            line ->
                assertThat(line)
                    .startsWith(":3: 'user ...': user app: ")
                    .contains("Unknown command"),
            line -> assertThat(line).startsWith(":4: 'include absent.conf': cannot read"),
            line -> assertThat(line).startsWith("'--hz x': "),
            line -> assertThat(line).startsWith("replicaof is not allowed in cluster mode"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RequirePass hush hush",
        "masterauth \"hush",
        "user default on '>hush",
        "cluster-bus-secret hush hush",
        "tls-client-key-file-pass hush hush"
      })
  void aMalformedLineIsShownWithoutItsSecret(String line) {
    assertThatThrownBy(() -> read(write("a.conf", line)))
        .hasMessageContaining("a.conf:1")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aSecretMayComeFromTheEnvironment() throws Exception {
    assertThat(read(write("a.conf", "masterauth-env PATH")).get(SecurityDirectives.PRIMARYAUTH))
        .isEqualTo(System.getenv("PATH"));
    assertThatThrownBy(() -> read(write("a.conf", "requirepass-env BATON_UNSET")))
        .hasMessageContaining("BATON_UNSET is empty or not set");
  }

  @Test
  void fileThatIncludesItselfIsRefused() throws Exception {
    String file = write("a.conf", "include " + dir.resolve("a.conf"));

    assertThatThrownBy(() -> read(file)).hasMessageContaining("include itself");
  }

  @Test
  void refusalNamesTheFileTheLineAndTheCause() throws Exception {
    String inner = write("inner.conf", "# comment\r\n\r\nprot\033 7000\r\n");
    String outer = write("outer.conf", "include " + inner);

    assertThatThrownBy(() -> read(outer))
        .hasMessage(inner + ":3: 'prot\\x1b 7000': unknown directive");
    assertThatThrownBy(() -> read(write("a.conf", "dir 'x")))
        .hasMessageEndingWith(":1: 'dir 'x': unbalanced quotes");
    assertThatThrownBy(() -> read("--port", "1", "2"))
        .hasMessage("'--port 1 2': wrong number of arguments");
    assertThatThrownBy(() -> read(write("a.conf", ""), "b.conf"))
        .hasMessageStartingWith("unexpected argument 'b.conf'");
    assertThatThrownBy(() -> read(write("a.conf", ""), "port", "x"))
        .hasMessageStartingWith("'port x': argument couldn't be parsed");
    assertThatThrownBy(() -> read(dir + "/absent.conf")).hasMessageContaining("absent.conf");
  }

  @Test
  void otherEncodingsAreRefusedExceptInComments() throws Exception {
    Path file = dir.resolve("a.conf");
    Files.writeString(file, "# caf\u00e9\ndbfilename caf\u00e9", ISO_8859_1);
    assertThatThrownBy(() -> read(file.toString())).hasMessageMatching(".*:2: .*not valid UTF-8");

    Files.writeString(file, "port 1", UTF_16);
    assertThatThrownBy(() -> read(file.toString())).hasMessageEndingWith("text file in UTF-8");
  }

  @Property(seed = "1", tries = 500)
  void anyFileIsReadOrRefusedInPrintableLines(@ForAll("files") String text) throws IOException {
    Path file = Files.writeString(Files.createTempFile("baton", ".conf"), text);
    Throwable refusal = catchThrowable(() -> read(file.toString()));
    Files.delete(file);

    if (refusal != null) {
      assertThat(refusal).isInstanceOf(ServerException.class).hasMessageMatching("[\\P{Cntrl}\n]+");
    }
  }

  @Provide
  Arbitrary<String> files() {
    return Arbitraries.of(
            "port ",
            "save ",
            "dir ",
            "include ",
            "bind ",
            "slaveof ",
            "1",
            " ",
            "\n",
            "\f",
            "\"",
            "'",
            "#",
            "\\",
            "\"\\x00\"",
            "\"\\xff\"",
            "[",
            "\uFEFF",
            "\u0085",
            "\u001c")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(dir.resolve(name), text).toString();
  }

  private static Settings read(String... arguments) throws ServerException {
    return Configuration.fromArguments(List.of(arguments));
  }
}
