package io.baton.verify.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays the fuzzer's seeds, and all that it has ever found. bin/fuzz looks for more. */
class FindingsTest {
  private static final Path FINDINGS = Path.of("src/test/resources/io/baton/verify/fuzz");

  @ParameterizedTest
  @EnumSource
  void nothingIsWorseThanRefused(Parser parser) throws Exception {
    List<byte[]> inputs = Seeds.of(parser, "baton");
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(FINDINGS, parser.lowerCase() + "-*")) {
      for (Path file : found) {
        inputs.add(Files.readAllBytes(file));
      }
    }
    assertThat(inputs)
        .isNotEmpty()
        .allSatisfy(input -> assertThatCode(() -> parser.feed(input)).doesNotThrowAnyException());
  }
}
