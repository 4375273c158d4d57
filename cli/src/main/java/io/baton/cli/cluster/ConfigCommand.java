package io.baton.cli.cluster;

import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.net.Secret;
import io.baton.protocol.peer.NodeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The syntax of {@code baton cluster config}. */
@Command(name = "config", description = "Show or change the settings of all nodes.")
@SuppressWarnings("NullAway.Init") // Picocli sets the field.
final class ConfigCommand {
  @ParentCommand ClusterCommand cluster;

  @Command(name = "get", description = "Show settings, and the nodes on which they differ.")
  int get(
      @Parameters(paramLabel = "PATTERN", arity = "1..*", description = "Such as maxmemory*.")
          List<String> patterns) {
    return cluster.converse(dialogue -> dialogue.settings(patterns));
  }

  @Command(
      name = "set",
      description = "Change settings on all nodes, in their files, and on nodes that join later.")
  int set(
      @Parameters(
              paramLabel = "NAME VALUE",
              arity = "2..*",
              hideParamSyntax = true,
              description =
                  "One pair or more. A VALUE of file:PATH stands for that file's first line, for"
                      + " secrets.")
          List<String> pairs,
      @Mixin ChangeOptions options) {
    return cluster.converse(
        dialogue -> {
          if (pairs.size() % 2 != 0) {
            throw Refusal.invalid("every setting needs one value; quote a value that has spaces");
          }
          Map<String, String> settings = new LinkedHashMap<>();
          for (int i = 0; i < pairs.size(); i += 2) {
            String name = pairs.get(i);
            settings.put(
                name, NodeSettings.isSecret(name) ? secret(pairs.get(i + 1)) : pairs.get(i + 1));
          }
          return dialogue.change(new Request.SetConfig(settings), options);
        });
  }

  /** Other users of the machine can read a command line. */
  static String secret(String given) throws IOException {
    return given.startsWith("file:")
        ? Secret.inFile(Path.of(given.substring("file:".length())))
        : given;
  }
}
