package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Sends Baton and Valkey the same requests, and fails on the first replies that differ. */
final class Comparison {
  private final Map<String, Likeness> likenesses = Family.merged(Family::likenesses);
  private final Predicate<String> excused;
  private final Set<String> succeeded = new TreeSet<>();

  /** A request that Baton refuses with an excused error is kept from Valkey. */
  Comparison(Predicate<String> excused) {
    this.excused = excused;
  }

  /** The commands that both have run without an error at least once. */
  Set<String> succeeded() {
    return succeeded;
  }

  void compare(String place, List<List<String>> pipeline, RespClient baton, RespClient valkey)
      throws IOException {
    for (List<String> request : pipeline) {
      baton.send(Requests.encode(request));
    }
    List<List<String>> queued = new ArrayList<>();
    for (List<String> request : pipeline) {
      Reply ours = receive(baton, request);
      if (ours instanceof Reply.Failure(String error) && excused.test(error)) {
        // Valkey must refuse something too, which dooms a transaction.
        valkey.call("NO-SUCH-COMMAND");
        continue;
      }
      // Valkey 9.1.0 can hang on a long pipeline behind a command that blocks.
      valkey.send(Requests.encode(request));
      Reply theirs = receive(valkey, request);
      if (theirs.equals(new Reply.Status("QUEUED"))) {
        queued.add(request);
      }
      if (request.equals(List.of("EXEC")) && theirs instanceof Reply.Aggregate) {
        assertThat(ours.asList()).as(place).hasSameSizeAs(theirs.asList());
        for (int i = 0; i < queued.size(); i++) {
          compare(place, queued.get(i), ours.asList().get(i), theirs.asList().get(i));
        }
      } else {
        compare(place, request, ours, theirs);
      }
    }
  }

  private void compare(String place, List<String> request, Reply ours, Reply theirs) {
    if (!(theirs instanceof Reply.Failure)) {
      succeeded.add(request.getFirst().toLowerCase(Locale.ROOT));
    }
    if (!ours.equals(theirs) && !areAlike(request.getFirst(), ours, theirs)) {
      throw new AssertionError(
          "%s: to %s Baton answered %s and Valkey %s".formatted(place, request, ours, theirs));
    }
  }

  private static Reply receive(RespClient server, List<String> request) throws IOException {
    try {
      return server.receive();
    } catch (IOException e) {
      throw new IOException("while awaiting the reply to " + request, e);
    }
  }

  private boolean areAlike(String command, Reply ours, Reply theirs) {
    return !(ours instanceof Reply.Failure || theirs instanceof Reply.Failure)
        && likenesses
            .getOrDefault(command.toLowerCase(Locale.ROOT), Likeness.NONE)
            .test(ours, theirs);
  }
}
