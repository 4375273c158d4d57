package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.JobState;
import io.baton.node.Node;
import io.baton.node.StartupException;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.host.Host;
import io.baton.node.host.JvmPauses;
import io.baton.node.host.MemoryGauge;
import io.baton.node.host.NodePoint;
import io.baton.node.host.ProcessFacts;
import io.baton.protocol.Words;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.FaultPoint;
import io.baton.runtime.Worker;
import io.baton.simulator.Answer;
import io.baton.simulator.Console;
import io.baton.simulator.Conversation;
import io.baton.simulator.Machine;
import io.baton.simulator.Moment;
import io.baton.simulator.SimDisk;
import io.baton.simulator.SimLog;
import io.baton.simulator.SimProcess;
import io.baton.simulator.SimWorker;
import io.baton.simulator.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A machine that runs a production node, and the script's handle on it across restarts. */
public final class SimNode extends Machine {
  /** The last line in the log of a node that has shut down. */
  public static final String EXIT = "Exit code 0";

  private final Set<SafetyRule> waivedRules;
  private static final long TOTAL_BYTES = 16L << 30;

  private final SimDisk disk;
  private final List<String> configuration = new ArrayList<>(List.of("protected-mode no"));
  private final List<Consumer<String>> logReaders = new ArrayList<>();
  private boolean warm = true;
  private @Nullable JvmPauses pauses;
  private long availableBytes = TOTAL_BYTES;
  private long containerBytes = TOTAL_BYTES;
  private final List<Consumer<Node>> observers = new ArrayList<>();
  private @Nullable Life life;
  private @Nullable Node latestNode;

  SimNode(String name, World world, Set<SafetyRule> waivedRules) {
    super(name, world);
    this.waivedRules = waivedRules;
    this.disk = new SimDisk(timeline.random(), timeline);
  }

  public SimDisk disk() {
    return disk;
  }

  /** Adds lines to the configuration file, which the node reads when it starts. */
  public SimNode configure(String... lines) {
    configuration.addAll(List.of(lines));
    return this;
  }

  public void setAvailableBytes(long bytes) {
    availableBytes = bytes;
  }

  public void setPauses(JvmPauses totals) {
    pauses = totals;
  }

  /** Simulated processes are warm from the start, unless told otherwise. */
  public void setWarm(boolean isWarm) {
    warm = isWarm;
  }

  /**
   * Runs the node in a container of this size, of which the heap may take half, from its next
   * start.
   */
  public SimNode inContainerOf(long bytes) {
    containerBytes = bytes;
    return this;
  }

  /** Starts the process, and returns before it has loaded its data. */
  public void launch() {
    if (life != null) {
      throw new IllegalStateException(this + " is up already");
    }
    note("starts");
    startProcess();
    life = new Life();
    process().runNow(life::begin);
  }

  /** Starts the process, and runs the simulation until it serves. */
  public SimNode start() {
    launch();
    timeline.runUntil(this + " serves", () -> life == null || life.ready);
    if (life == null) {
      throw new AssertionError(this + " did not start");
    }
    return this;
  }

  /** Like kill -9: peers see their connections close. */
  public void crash() {
    end("crashes", true);
  }

  /** A crash of which peers hear nothing. */
  public void losePower() {
    end("loses power", false);
    disk.losePower();
  }

  /** Like SIGTERM: the node stops once it has saved, and stays up if it cannot. */
  public void terminate() {
    Life ending = life;
    if (ending != null) {
      note("is told to stop");
      ending.stopping = true;
      process()
          .post(
              () ->
                  ending.node.shutdown(
                      Directives.SHUTDOWN_ON_SIGTERM, true, _ -> ending.stopping = false));
    }
  }

  /** Like SIGSTOP: the kernel still accepts connections, and bytes until the window is full. */
  public void pause() {
    note("is paused");
    process().setPaused(true);
  }

  public void resume() {
    note("resumes");
    process().setPaused(false);
  }

  public boolean isUp() {
    return life != null;
  }

  /** Whether it is up, has loaded its data, and is neither paused nor stopping. */
  public boolean isServing() {
    return life != null && life.ready && !life.stopping && process().isRunning();
  }

  /**
   * Runs a command at this instant, untouched by the network, and gives the {@link Answer#text} of
   * its reply. Time passes only if the node makes the command wait.
   */
  public String call(String line, Object... arguments) {
    return send(line, arguments).text();
  }

  /** Like {@link #call}, for a command that must succeed. */
  public Reply run(String line, Object... arguments) {
    return send(line, arguments).success();
  }

  /** One field of INFO. */
  public String info(String name) {
    return field(call("INFO"), name);
  }

  /** Whether this replica is linked and has applied all that another node has. */
  public boolean isInStepWith(SimNode primary) {
    String info = call("INFO replication");
    return info.contains("master_link_status:up")
        && position(info).equals(position(primary.call("INFO replication")));
  }

  public String id() {
    return run("CLUSTER MYID").asText();
  }

  /** The slot moves that the node lists. */
  public List<Job> jobs() {
    return run("CLUSTER GETSLOTMIGRATIONS").asList().stream().map(Job::of).toList();
  }

  /** The node of the present life, or of the last. Checks may look at it, but not change it. */
  public Node latestNode() {
    return requireNonNull(latestNode);
  }

  /** Shows an observer the node that runs now, and each later one before it starts. */
  public void inEveryLife(Consumer<Node> observer) {
    observers.add(observer);
    observer.accept(latestNode());
  }

  /** The next time that the node writes a move's record of this phase. */
  public Moment at(JobState.Phase phase) {
    return at(phase.name(), point -> point instanceof JobState step && step.phase() == phase);
  }

  /** For a test of what the log tells an operator. To time a fault, use a fault point. */
  public Moment whenLogs(String text) {
    var moment = new Moment(timeline, "the log says " + text);
    readLog(line -> moment.passIf(line.contains(text)));
    return moment;
  }

  /** Shows a reader every later line, under the rules of {@link Moment#then}. */
  public void readLog(Consumer<String> reader) {
    logReaders.add(reader);
  }

  /** Shows a reader every later step of a move, as the node writes its record. */
  public void readRecords(Consumer<JobState> reader) {
    watch(
        point -> {
          if (point instanceof JobState step) {
            reader.accept(step);
          }
        });
  }

  void free() {
    if (life != null) {
      process().kill();
      life.close();
    }
  }

  private static List<String> position(String info) {
    return List.of(field(info, "master_replid"), field(info, "master_repl_offset"));
  }

  private static String field(String info, String name) {
    String label = name + ":";
    return info.lines()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(label.length()))
        .findFirst()
        .orElseThrow(() -> new AssertionError("INFO has no " + name));
  }

  private Answer send(String line, Object... arguments) {
    if (life == null) {
      throw new IllegalStateException(this + " is down");
    }
    return life.console().ask(Conversation.request(line, arguments));
  }

  private void end(String how, boolean keepsPower) {
    if (life != null) {
      note(how);
      endProcess(keepsPower);
      life.workers.forEach(SimWorker::interrupt);
      disk.closeFiles();
      // The node's code may be on the stack, and still using its memory.
      timeline.after(0, life::close);
      life = null;
    }
  }

  private Settings readConfiguration() {
    var settings = new Settings();
    for (String line : configuration) {
      byte[] bytes = line.getBytes(UTF_8);
      List<String> words =
          Words.split(bytes, 0, bytes.length).stream().map(w -> new String(w, UTF_8)).toList();
      settings.load(words.getFirst(), words.subList(1, words.size()));
    }
    assertThat(settings.conflicts()).isEmpty();
    return settings;
  }

  /** One run of the node's process. */
  private final class Life implements Host {
    private final SimProcess process = SimNode.this.process();
    private final Settings settings = readConfiguration();
    private final List<SimWorker> workers = new ArrayList<>();

    private @Nullable Console console;
    private final Environment environment;

    /** Null if the cluster file could not be read. */
    private @Nullable Node node;

    private boolean ready;
    private boolean stopping;

    Life() {
      environment =
          new Environment(
              clock(),
              process,
              SimNode.this::dial,
              SimNode.this::dial,
              disk,
              this::newWorker,
              timeline.random().split(),
              new SimLog(this::log),
              this);
    }

    @Override
    public void reached(FaultPoint point) {
      if (!process.isDead()) {
        announce(point);
      }
    }

    @Override
    public void serving() {
      ready = true;
    }

    @Override
    public boolean isWarm() {
      return warm;
    }

    @Override
    public void failed(String cause) {
      log(cause);
      end("fails", true);
    }

    @Override
    public void stopped() {
      log(EXIT);
      reached(NodePoint.EXITING);
      end("exits", true);
    }

    @Override
    public byte[] unguessableBytes(int count) {
      byte[] bytes = new byte[count];
      timeline.random().nextBytes(bytes);
      return bytes;
    }

    @Override
    public ProcessFacts process() {
      return new ProcessFacts(1, "simulator", 0, availableBytes, Long.MAX_VALUE, 0, 0);
    }

    @Override
    public @Nullable JvmPauses pauses() {
      return pauses;
    }

    @Override
    public MemoryGauge memory() {
      return new MemoryGauge.Fixed(containerBytes, containerBytes / 2);
    }

    void begin() {
      try {
        node = new Node(settings, environment, waivedRules);
      } catch (StartupException e) {
        failed(e.getMessage());
        return;
      }
      latestNode = node;
      observers.forEach(observer -> observer.accept(node));
      listen(PORT, node::acceptClient);
      if (settings.get(Directives.CLUSTER_ENABLED)) {
        listen(settings.busPort(), node::acceptBus);
      }
      node.start();
    }

    void close() {
      if (node != null) {
        node.close();
      }
    }

    Console console() {
      if (console == null) {
        console = new Console(SimNode.this, node::acceptClient);
      }
      return console;
    }

    private Worker newWorker() {
      workers.add(new SimWorker(process, disk));
      return workers.getLast();
    }

    private void log(String line) {
      if (!process.isDead()) {
        timeline.note(SimNode.this.toString(), line);
        List.copyOf(logReaders).forEach(reader -> reader.accept(line));
      }
    }
  }
}
