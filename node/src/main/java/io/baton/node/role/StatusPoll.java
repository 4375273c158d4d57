package io.baton.node.role;

import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One round in which a node asks others for their GROUP STATUS. */
final class StatusPoll {
  static final long TIMEOUT_MILLIS = 1000;

  private static final byte[] REQUEST = RespWriter.encode("GROUP", "STATUS");

  private final Map<Endpoint, GroupStatus> answers = new LinkedHashMap<>();
  private final Map<Endpoint, Reply.Failure> failures = new LinkedHashMap<>();
  private final List<Question> questions = new ArrayList<>();
  private final int asked;
  private int ended;

  /** The listener hears of each member that has answered or failed to. */
  StatusPoll(
      Dialer dialer,
      Scheduler scheduler,
      List<Endpoint> members,
      long timeoutMillis,
      BiConsumer<StatusPoll, Endpoint> listener) {
    asked = members.size();
    for (Endpoint member : members) {
      Consumer<Reply> onReply =
          reply -> {
            GroupStatus.of(reply).ifPresent(status -> answers.put(member, status));
            if (reply instanceof Reply.Failure failure) {
              failures.put(member, failure);
            }
            ended++;
            listener.accept(this, member);
          };
      questions.add(new Question(dialer, scheduler, member, timeoutMillis, REQUEST, onReply));
    }
  }

  Map<Endpoint, GroupStatus> answers() {
    return answers;
  }

  Map<Endpoint, Reply.Failure> failures() {
    return failures;
  }

  boolean isOver() {
    return ended == asked;
  }

  boolean allAnswered() {
    return answers.size() == asked;
  }

  void cancel() {
    questions.forEach(Question::cancel);
  }
}
