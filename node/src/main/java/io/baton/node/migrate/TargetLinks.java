package io.baton.node.migrate;

import io.baton.node.host.Environment;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MIGRATE's links. Tools send a few keys at a time, so a link is kept for the next call. */
final class TargetLinks {
  private static final int MAX_IDLE_LINKS = 64;
  private static final long IDLE_MILLIS = 10_000;

  private final Environment environment;
  private final List<TargetLink> idle = new ArrayList<>();

  /** Whoever has a link at the moment. */
  interface User {
    void replied(Reply reply);

    void linkBroke();
  }

  TargetLinks(Environment environment) {
    this.environment = environment;
  }

  /** An idle link, which has authenticated and selected its database, if there is one. */
  @Nullable TargetLink reuse(Destination destination, User user) {
    for (TargetLink link : idle) {
      if (link.destination.equals(destination)) {
        link.passTo(user);
        return link;
      }
    }
    return null;
  }

  int idleCount() {
    return idle.size();
  }

  TargetLink dial(Destination destination, User user) {
    return new TargetLink(destination, user);
  }

  final class TargetLink implements Link.Listener {
    private final Destination destination;
    private final ReplyParser parser = new ReplyParser();
    private final Link link;
    private @Nullable User user;
    private Scheduler.@Nullable Timer expiry;
    private boolean established;

    private TargetLink(Destination destination, User user) {
      this.destination = destination;
      this.user = user;
      this.link = environment.dialer().dial(destination.endpoint(), this);
    }

    Link output() {
      return link;
    }

    boolean wasEstablished() {
      return established;
    }

    /** Keeps the link for later. It must owe no reply. */
    void park() {
      if (idle.size() == MAX_IDLE_LINKS) {
        idle.getFirst().close();
      }
      user = null;
      idle.add(this);
      expiry = environment.scheduler().schedule(IDLE_MILLIS, this::close);
    }

    void close() {
      passTo(null);
      link.close();
    }

    @Override
    public void connected() {
      established = true;
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      if (user == null) {
        close();
        return;
      }
      parser.feed(bytes, offset, length);
      try {
        Reply reply;
        while (user != null && (reply = parser.next()) != null) {
          user.replied(reply);
        }
      } catch (ProtocolException e) {
        closed("its answer is not RESP");
      }
    }

    @Override
    public void closed(String reason) {
      User last = user;
      close();
      if (last != null) {
        last.linkBroke();
      }
    }

    private void passTo(@Nullable User next) {
      user = next;
      idle.remove(this);
      if (expiry != null) {
        expiry.cancel();
      }
    }
  }
}
