package io.baton.node.role;

import io.baton.node.Node;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One round in which a member asks all the others how they stand. */
final class StatusPoll {
  private static final long TIMEOUT_MILLIS = 1000;
  private static final byte[] REQUEST = RespWriter.encode("GROUP", "STATUS");

  private final Map<Endpoint, GroupStatus> answers = new LinkedHashMap<>();
  private final List<Question> questions = new ArrayList<>();
  private final int asked;
  private int ended;

  /** The listener hears of each member that has answered or failed to. */
  StatusPoll(Node node, List<Endpoint> members, Consumer<StatusPoll> listener) {
    asked = members.size();
    for (Endpoint member : members) {
      Consumer<Reply> onReply =
          reply -> {
            GroupStatus.of(reply).ifPresent(status -> answers.put(member, status));
            ended++;
            listener.accept(this);
          };
      questions.add(
          new Question(
              node.peerDialer(),
              node.environment().scheduler(),
              member,
              TIMEOUT_MILLIS,
              REQUEST,
              onReply));
    }
  }

  Map<Endpoint, GroupStatus> answers() {
    return answers;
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
