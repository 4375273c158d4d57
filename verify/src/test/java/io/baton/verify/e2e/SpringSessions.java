package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.server.Servers;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.SessionDeletedEvent;

/** Spring Session, which creates, renames, finds and deletes one session after another. */
final class SpringSessions implements Application {
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final Queue<String> deleted = new ConcurrentLinkedQueue<>();
  private final Queue<String> announced = new ConcurrentLinkedQueue<>();
  private final FutureTask<Void> user = new FutureTask<>(this::use, null);
  private volatile boolean running = true;

  @EnableRedisIndexedHttpSession
  static class Configuration {}

  SpringSessions(String url) {
    context.registerBean(
        LettuceConnectionFactory.class,
        () -> new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(url)));
    context.register(Configuration.class);
    context.addApplicationListener(
        event -> {
          if (event instanceof SessionDeletedEvent deletion) {
            announced.add(deletion.getSessionId());
          }
        });
    context.refresh();
    Thread.ofPlatform().start(user);
  }

  @Override
  public void awaitProgress() throws Exception {
    int before = deleted.size();
    await().atMost(Duration.ofMinutes(1)).until(() -> deleted.size() > before + 2 || user.isDone());
    if (user.isDone()) {
      user.get();
    }
  }

  @Override
  public void finish() throws Exception {
    running = false;
    user.get();
    Servers.eventually(() -> assertThat(announced).containsExactlyInAnyOrderElementsOf(deleted));
  }

  @Override
  public void close() {
    running = false;
    context.close();
  }

  private void use() {
    @SuppressWarnings("unchecked") // Its own class of sessions is not public.
    FindByIndexNameSessionRepository<Session> sessions =
        context.getBean(FindByIndexNameSessionRepository.class);
    for (int number = 0; running; number++) {
      Session session = sessions.createSession();
      session.setAttribute(
          FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, "user" + number);
      sessions.save(session);
      String id = session.changeSessionId();
      sessions.save(session);
      assertThat(sessions.findByPrincipalName("user" + number)).containsOnlyKeys(id);
      sessions.deleteById(id);
      deleted.add(id);
      await()
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofMillis(20))
          .until(() -> announced.contains(id));
    }
  }
}
