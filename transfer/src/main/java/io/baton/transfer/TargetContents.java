package io.baton.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.SlotMap;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a target had before an import, which the import must not delete unasked.
 *
 * @param merging whether it may have keys, and what has the same name may be replaced
 * @param libraries the code of its function libraries, by their names
 * @param unlisted whether it may have others, which the user has no right to list
 * @param ownKeys its keys, if the import may have to tell them from the source's
 */
record TargetContents(
    boolean merging, Map<String, String> libraries, boolean unlisted, OwnKeys ownKeys) {
  private static final Pattern LIBRARY_NAME = Pattern.compile("(?i)#!.*?\\sname=[\"']?(\\w+)");

  static TargetContents of(Deployment target, boolean merging) throws IOException {
    Map<String, String> libraries = new HashMap<>();
    boolean unlisted = false;
    for (SlotMap.Route shard : target.shards()) {
      try (RespClient client = target.connect(shard.primary())) {
        Reply listed = client.call("FUNCTION", "LIST", "WITHCODE");
        unlisted |= listed instanceof Reply.Failure failure && failure.code() == ErrorCode.NOPERM;
        // A server without functions refuses the command.
        for (Reply library : listed instanceof Reply.Failure ? List.<Reply>of() : listed.asList()) {
          Map<String, Reply> fields = library.asMap();
          libraries.put(
              requireNonNull(fields.get("library_name")).asText(),
              requireNonNull(fields.get("library_code")).asText());
        }
      }
    }
    return new TargetContents(merging, libraries, unlisted, OwnKeys.NONE);
  }

  /** For a merge from a source whose slots may move. */
  TargetContents withKeysOf(Deployment target) throws IOException {
    return new TargetContents(merging, libraries, unlisted, OwnKeys.of(target));
  }

  /** Throws if a FUNCTION command of the source would cost the target a library of its own. */
  void requireSpared(List<byte[]> command) throws IOException {
    if (unlisted) {
      throw new IOException(
          "the source has functions, which might replace the target's own; give the user"
              + " +function|list there");
    }
    if (libraries.isEmpty() || command.size() < 2) {
      return;
    }
    String last = new String(command.getLast(), UTF_8);
    String subcommand = new String(command.get(1), UTF_8).toUpperCase(Locale.ROOT);
    if (subcommand.equals("FLUSH")
        || (subcommand.equals("RESTORE") && last.equalsIgnoreCase("FLUSH"))) {
      throw new IOException(
          "the source's functions were flushed, which would delete the libraries that were in the"
              + " target before");
    }
    Matcher name = LIBRARY_NAME.matcher(last);
    if (!merging
        && subcommand.equals("LOAD")
        && name.lookingAt()
        && !libraries.getOrDefault(name.group(1), last).equals(last)) {
      throw new IOException(
          "the target has another function library named "
              + name.group(1)
              + "; delete it, or pass --merge to replace it");
    }
  }
}
