package io.baton.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.baton.cli.access.TlsOptions;
import io.baton.cli.signal.Signals;
import io.baton.controller.ControllerOptions;
import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Comparison;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Event;
import io.baton.controller.model.GroupList;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Status;
import io.baton.doctor.Finding;
import io.baton.doctor.Variants;
import io.baton.protocol.Glob;
import io.baton.runtime.Endpoint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.FileSystemException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs one command: it asks the controller, shows the answer and asks the user to confirm. Each
 * {@link Part} returns the exit code.
 */
final class Dialogue {
  private static final int FAILED = 1;
  private static final int INTERRUPTED = 130;
  private static final Endpoint DEFAULT_CONTROLLER =
      new Endpoint(ControllerOptions.DEFAULT_BIND, ControllerOptions.DEFAULT_PORT);

  /** Long enough for an election, or for a controller that has only just been started. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private final Screen screen;
  private final ControllerClient client;

  /** What a further command needs in order to reach the same controller. */
  private final String sameController;

  private record Overview(@JsonUnwrapped Status status, List<Finding> findings) {}

  /** What a command does. */
  interface Part {
    int run(Dialogue dialogue) throws IOException, InterruptedException;
  }

  private interface Question<T> {
    T ask() throws IOException, InterruptedException;
  }

  private Dialogue(Screen screen, ControllerClient client, String sameController) {
    this.screen = screen;
    this.client = client;
    this.sameController = sameController;
  }

  static int hold(
      Screen screen,
      @Nullable List<Endpoint> controllers,
      @Nullable String group,
      TokenOptions token,
      TlsOptions tls,
      Part part) {
    String option =
        controllers == null
            ? ""
            : controllers.stream()
                .map(Endpoint::toString)
                .collect(joining(",", " --controller ", ""));
    try (var client =
        new ControllerClient(
            requireNonNullElse(controllers, List.of(DEFAULT_CONTROLLER)),
            token.forMembers(),
            tls.forDialling(),
            PATIENCE)) {
      return part.run(
          group == null
              ? new Dialogue(screen, client, option)
              : new Dialogue(screen, client.forGroup(group), option + " --group " + group));
    } catch (Refusal e) {
      screen.refuse(e);
    } catch (IOException e) {
      screen.refuse(
          new Refusal(
              Refusal.Code.UNAVAILABLE,
              e instanceof FileSystemException ? e.toString() : String.valueOf(e.getMessage())));
    } catch (InterruptedException e) {
      return INTERRUPTED;
    }
    return FAILED;
  }

  int change(Request request, ChangeOptions options) throws IOException, InterruptedException {
    Pace pace = options.pace();
    client.group();
    Plan plan = client.plan(request);
    if (options.consent.dryRun || plan.steps().isEmpty()) {
      screen.result(plan, PlanText.of(plan));
      return 0;
    }
    if (!screen.json() || !options.consent.yes) {
      screen.notes().println(PlanText.of(plan));
    } else {
      plan.warnings().forEach(warning -> screen.err().println("Warning: " + warning));
    }
    if (!options.consent.yes) {
      confirm();
    }
    Job job = client.start(plan, pace);
    if (options.detach) {
      screen.result(job, "Job " + job.id() + " has begun.\n" + waysBack(job));
      return 0;
    }
    return await(job, Job.Phase.SUCCEEDED);
  }

  /**
   * Each job's plan rests on the one before, so they are planned in turn. The user is asked once.
   */
  int apply(Request.Apply wanted, ChangeOptions options) throws IOException, InterruptedException {
    if (options.detach) {
      throw Refusal.invalid("apply runs one job after another, so it cannot detach");
    } else if (options.consent.dryRun) {
      return change(wanted, options);
    }
    Pace pace = options.pace();
    client.group();
    List<Job.Summary> done = new ArrayList<>();
    boolean agreed = options.consent.yes;
    for (Plan plan = client.plan(wanted); !plan.steps().isEmpty(); plan = client.plan(wanted)) {
      screen.notes().println(PlanText.of(plan));
      if (!agreed) {
        confirm();
        // What follows an adoption could not be shown yet.
        agreed = !plan.founds();
      }
      Job job = new JobWatch(client, screen.notes()).await(client.start(plan, pace));
      if (job.state() != Job.Phase.SUCCEEDED) {
        screen.result(job, JobText.outcome(job));
        return FAILED;
      }
      screen.notes().println(JobText.outcome(job));
      done.add(job.summarize());
    }
    screen.result(
        Map.of("jobs", done),
        wanted.ifRemoving() ? "No node is left to remove.\n" : "Everything is as the file says.\n");
    return 0;
  }

  int restart(String command, Duration limit, Consent consent)
      throws IOException, InterruptedException {
    client.group();
    var rolling = new RollingRestart(client, screen.notes(), command, limit);
    List<Status.Node> order = rolling.plan();
    var result = new RollingRestart.Result(order.stream().map(Status.Node::address).toList());
    String plan =
        order.stream()
            .map(
                node ->
                    "  "
                        + node.address()
                        + (node.role() == Status.Role.PRIMARY ? ", after a switchover\n" : "\n"))
            .collect(joining("", "Plan: restart these nodes, one at a time\n\n", ""));
    if (consent.dryRun) {
      screen.result(result, plan);
      return 0;
    }
    screen.notes().println(plan);
    if (!consent.yes) {
      confirm();
    }
    String id = HexFormat.of().toHexDigits(new SecureRandom().nextInt());
    for (int i = 0; i < order.size(); i++) {
      rolling.restart(order.get(i), new Request.Restart(id, i + 1, order.size()));
    }
    screen.result(result, "Restarted " + order.size() + " nodes.\n");
    return 0;
  }

  private void confirm() throws IOException {
    screen.notes().print("Proceed? [y/N] ");
    screen.notes().flush();
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (answer == null) {
      screen.notes().println();
      throw Refusal.because(
          "there was no answer, so nothing was changed; pass --yes to skip the question");
    }
    if (!answer.strip().matches("(?i)y(es)?")) {
      throw Refusal.because("nothing was changed");
    }
  }

  int follow(@Nullable Long id) throws IOException, InterruptedException {
    client.group();
    long latest =
        id != null
            ? id
            : client.jobs().stream()
                .mapToLong(Job.Summary::id)
                .max()
                .orElseThrow(() -> Refusal.because("there are no jobs"));
    return await(client.job(latest), Job.Phase.SUCCEEDED);
  }

  int cancel(long id) throws IOException, InterruptedException {
    client.group();
    return await(client.cancel(id), Job.Phase.CANCELLED);
  }

  private int await(Job begun, Job.Phase wanted) throws IOException {
    Signals.on(Thread.currentThread()::interrupt, "INT");
    try {
      Job job = new JobWatch(client, screen.notes()).await(begun);
      screen.result(job, JobText.outcome(job));
      return job.state() == wanted ? 0 : FAILED;
    } catch (InterruptedException e) {
      screen.result(begun, "");
      screen.notes().print("\nDetached. Job " + begun.id() + " goes on.\n" + waysBack(begun));
      screen.notes().flush();
      return INTERRUPTED;
    }
  }

  private String waysBack(Job job) {
    return """
      To follow it:  baton cluster jobs %1$d --wait%2$s
      To cancel it:  baton cluster cancel %1$d%2$s
    """
        .formatted(job.id(), sameController);
  }

  int jobs(@Nullable Long id) throws IOException, InterruptedException {
    if (id == null) {
      List<Job.Summary> jobs = client.jobs();
      screen.result(Map.of("jobs", jobs), JobText.list(jobs));
    } else {
      Job job = client.job(id);
      screen.result(job, JobText.steps(job));
    }
    return 0;
  }

  int status() throws IOException, InterruptedException {
    Status status = client.status();
    List<Finding> findings = unlessRefused(() -> client.findings().findings()).orElse(List.of());
    screen.result(new Overview(status, findings), StatusText.of(status, findings, client.group()));
    return 0;
  }

  /** The controller refuses to tell of a cluster that it lacks, or cannot reach. */
  private static <T> Optional<T> unlessRefused(Question<T> question)
      throws IOException, InterruptedException {
    try {
      return Optional.of(question.ask());
    } catch (Refusal e) {
      if (e.code() != Refusal.Code.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  int events() throws IOException, InterruptedException {
    List<Event> events = client.events();
    screen.result(Map.of("events", events), StatusText.events(events));
    return 0;
  }

  int settings(List<String> patterns) throws IOException, InterruptedException {
    List<Glob> globs = patterns.stream().map(Glob::forNames).toList();
    Comparison all = client.settings();
    List<Variants> found =
        all.items().stream()
            .filter(item -> globs.stream().anyMatch(glob -> glob.matches(item.name())))
            .toList();
    if (found.isEmpty() && !all.items().isEmpty()) {
      throw Refusal.because("no setting matches %s", String.join(" or ", patterns));
    }
    return show("SETTING", new Comparison(found, all.problems()));
  }

  int users() throws IOException, InterruptedException {
    return show("USER", client.users());
  }

  private int show(String heading, Comparison comparison) throws IOException {
    screen.result(comparison, StatusText.comparison(heading, comparison));
    return comparison.problems().isEmpty() ? 0 : FAILED;
  }

  int groups(@Nullable String release) throws IOException, InterruptedException {
    if (release != null) {
      // This refuses a name that is unknown, which a release passes over.
      client.forGroup(release).status();
      client.release(release);
    }
    GroupList all = client.groups();
    screen.result(all, StatusText.groups(all));
    return 0;
  }

  int controllers(@Nullable Endpoint remove) throws IOException, InterruptedException {
    ControllerGroup group = client.group();
    if (remove != null) {
      if (group.members().stream().noneMatch(member -> member.address().equals(remove))) {
        throw Refusal.because("%s is not a member; `baton cluster controllers` lists them", remove);
      }
      group = client.removeMember(remove);
    }
    screen.result(group, StatusText.controllers(group));
    return 0;
  }
}
