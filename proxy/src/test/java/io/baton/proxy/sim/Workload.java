package io.baton.proxy.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.Simulation;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.Machine;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/**
 * Clients that append tokens, all different, by every kind of command, and that come and go. The
 * record of what each was told is then checked against the lists.
 */
final class Workload {
  /** In three shards, and the last in a whole database. */
  static final List<Place> PLACES =
      List.of(new Place(0, "b"), new Place(0, "c"), new Place(0, "a"), new Place(3, "3"));

  private static final String PUSH_AND_FAIL =
      "redis.call('RPUSH', KEYS[1], ARGV[1]) return {err = ARGV[2]}";
  private static final List<String> OWN_ERRORS =
      List.of("TRYAGAIN own", "MOVED 3300 10.0.0.4:6379", "LOADING own");

  private final Simulation sim;
  private final ClientMachine app;
  private final RandomGenerator random;
  private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
  private final List<String> surprises = new ArrayList<>();
  private final List<String> taken = new ArrayList<>();
  private boolean running = true;
  private int busy;
  private int connections;

  /** A database, and a hash tag in it. */
  record Place(int database, String tag) {
    String key(String name) {
      return database == 0 ? "{" + tag + "}" + name : name;
    }
  }

  enum Outcome {
    UNKNOWN,
    DID_NOT_RUN,
    RAN,
    REPLICATED
  }

  Workload(Simulation sim, ClientMachine app) {
    this.sim = sim;
    this.app = app;
    this.random = sim.random();
  }

  void addClient(Machine front) {
    busy++;
    new Client(front).next();
  }

  void finish() {
    running = false;
    sim.runUntil("the clients have their replies", () -> busy == 0);
  }

  /** The errors and closed connections, which only a fault excuses. */
  List<String> surprises() {
    return surprises;
  }

  /** {@code mayLose} says that a primary has failed, with writes that no replica had. */
  void check(Machine proxy, boolean mayLose) {
    Set<String> found = new HashSet<>();
    for (Place place : PLACES) {
      SimClient reader = app.connect(proxy);
      reader.send("SELECT", place.database).success();
      List<String> tokens = new ArrayList<>();
      for (String list : List.of("done", "queue")) {
        reader
            .send("LRANGE", place.key(list), 0, -1)
            .success()
            .asList()
            .forEach(token -> tokens.add(token.asText()));
      }
      assertThat(tokens).as("the tokens of %s", place).doesNotHaveDuplicates();
      tokens.stream()
          .collect(Collectors.groupingBy(token -> token.split("/", -1)[0]))
          .forEach((client, own) -> assertThat(own).as("the order of %s", client).isSorted());
      found.addAll(tokens);
    }
    outcomes.forEach(
        (token, outcome) -> {
          if (outcome == Outcome.DID_NOT_RUN
              || outcome == Outcome.REPLICATED
              || (outcome == Outcome.RAN && !mayLose)) {
            assertThat(found.contains(token))
                .as("whether %s is there, which %s", token, outcome)
                .isEqualTo(outcome != Outcome.DID_NOT_RUN);
          }
        });
    assertThat(outcomes).containsValue(Outcome.RAN);
    if (!mayLose) {
      assertThat(taken).doesNotHaveDuplicates();
    }
  }

  private final class Client {
    private final Machine front;
    private SimClient connection;
    private Place place;
    private int name;
    private int serial;
    private boolean leaving = true;
    private int owed;

    Client(Machine front) {
      this.front = front;
    }

    void next() {
      if (!running) {
        busy--;
        return;
      }
      if (leaving || !connection.isOpen()) {
        connect();
        return;
      }
      for (int i = random.nextInt(1, 6); i > 0; i--) {
        queueAny();
      }
      switch (random.nextInt(25)) {
        case 0 -> leave(connection::endOutput);
        case 1 -> leave(() -> sim.afterMicros(random.nextInt(3000), connection::close));
        default -> connection.flush();
      }
    }

    private void connect() {
      if (connection != null) {
        connection.close();
      }
      connection = app.connect(front);
      leaving = false;
      name = connections++;
      place = PLACES.get(random.nextInt(PLACES.size()));
      expect(connection.send("SELECT", place.database), reply -> leaving = !reply.equals("OK"));
    }

    private void leave(Runnable how) {
      leaving = true;
      connection.flush();
      how.run();
    }

    private void queueAny() {
      String queue = place.key("queue");
      switch (random.nextInt(7)) {
        case 0 -> {
          String error = OWN_ERRORS.get(random.nextInt(OWN_ERRORS.size()));
          String token = newToken();
          write(
              token,
              connection.queue("EVAL", PUSH_AND_FAIL, 1, queue, token, error),
              ("-" + error)::equals);
        }
        case 1 -> {
          String token = newToken();
          expect(connection.queue("MULTI"), _ -> {});
          expect(connection.queue("RPUSH", queue, token), _ -> {});
          expect(connection.queue("INCR", place.key("count")), _ -> {});
          write(token, connection.queue("EXEC"), reply -> reply.startsWith("["));
        }
        case 2 ->
            expect(
                connection.queue("BLMOVE", queue, place.key("done"), "LEFT", "RIGHT", "0.05"),
                reply -> {
                  if (reply.contains("/") && !reply.startsWith("-")) {
                    taken.add(reply);
                  }
                });
        case 3 -> {
          String token = push(queue);
          expect(
              connection.queue("WAIT 1 30"),
              count -> {
                if (count.equals("1")) {
                  outcomes.replace(token, Outcome.RAN, Outcome.REPLICATED);
                }
              });
        }
        case 4 -> expect(connection.queue("MGET a b c"), _ -> {});
        default -> push(queue);
      }
    }

    private String push(String queue) {
      String token = newToken();
      write(token, connection.queue("RPUSH", queue, token), reply -> reply.matches("\\d+"));
      return token;
    }

    private String newToken() {
      String token = "%d/%06d".formatted(name, serial++);
      outcomes.put(token, Outcome.UNKNOWN);
      return token;
    }

    private void write(String token, Answer answer, Predicate<String> isSuccess) {
      expect(
          answer,
          reply -> {
            if (isSuccess.test(reply)) {
              outcomes.put(token, Outcome.RAN);
            } else if (reply.startsWith("-") && !reply.startsWith("-IOERR")) {
              outcomes.put(token, Outcome.DID_NOT_RUN);
            }
          });
    }

    private void expect(Answer answer, Consumer<String> onReply) {
      owed++;
      answer.whenDone(
          () -> {
            String reply = answer.text();
            boolean failed = reply.startsWith("-") && !OWN_ERRORS.contains(reply.substring(1));
            if ((failed || (reply.equals(Answer.CLOSED) && !leaving))) {
              surprises.add(reply);
            }
            leaving |= failed;
            onReply.accept(reply);
            if (--owed == 0) {
              sim.afterMicros(random.nextInt(4000, 40_000), this::next);
            }
          });
    }
  }
}
