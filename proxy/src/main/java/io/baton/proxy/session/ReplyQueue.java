package io.baton.proxy.session;

import io.baton.proxy.backend.Frames;
import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A client's replies, which leave in the order of its requests however they come in. */
final class ReplyQueue {
  private final Link link;
  private final Runnable onProgress;
  private final ArrayDeque<Answer> answers = new ArrayDeque<>(2);
  private long keptBytes;

  /** Takes a reply. */
  interface Recipient {
    /** The bytes are lent for the call. */
    void take(byte[] bytes, int offset, int length);

    default void take(byte[] frame) {
      take(frame, 0, frame.length);
    }

    default void fail(String error) {
      take(Frames.of(false, out -> out.error(error)));
    }
  }

  ReplyQueue(Link link, Runnable onProgress) {
    this.link = link;
    this.onProgress = onProgress;
  }

  /** The place of the next reply. */
  Recipient reserve() {
    var answer = new Answer();
    answers.add(answer);
    return answer;
  }

  /** Sends a message that is no request's reply, ahead of those that are still owed. */
  void push(byte[] frame) {
    push(frame, 0);
  }

  /** The same, from an offset on. A command that runs alone may send its reply in such parts. */
  void push(byte[] bytes, int from) {
    link.write(bytes, from, bytes.length - from);
    onProgress.run();
  }

  int owed() {
    return answers.size();
  }

  /** What the client has yet to read. */
  long bytes() {
    return keptBytes + link.unsentBytes();
  }

  private final class Answer implements Recipient {
    private byte @Nullable [] kept;

    @Override
    public void take(byte[] bytes, int offset, int length) {
      if (equals(answers.peek())) {
        answers.remove();
        link.write(bytes, offset, length);
        sendKept();
      } else {
        kept = Arrays.copyOfRange(bytes, offset, offset + length);
        keptBytes += length;
      }
      onProgress.run();
    }

    private void sendKept() {
      for (Answer next = answers.peek(); next != null && next.kept != null; next = answers.peek()) {
        answers.remove();
        keptBytes -= next.kept.length;
        link.write(next.kept, 0, next.kept.length);
      }
    }
  }
}
