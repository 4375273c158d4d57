package io.baton.cli.local;

import io.baton.cli.cluster.JobWatch;
import io.baton.controller.ControllerOptions;
import io.baton.controller.ControllerServer;
import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lone controller in this JVM, for a cluster on this machine. */
public final class LocalController implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int MAX_PORTS_TRIED = 10;

  private final ControllerServer server;
  private final ControllerClient client;

  private LocalController(ControllerServer server) {
    this.server = server;
    this.client = new ControllerClient(List.of(server.address()), "", PATIENCE);
  }

  /** Takes the preferred port if it can, and otherwise any that is free. */
  public static LocalController start(Path dir, int preferredPort)
      throws IOException, InterruptedException {
    return start(dir, preferredPort, 0);
  }

  /** The same, with a Sentinel port unless that is 0. */
  public static LocalController start(Path dir, int preferredPort, int preferredSentinelPort)
      throws IOException, InterruptedException {
    int sentinelPort = preferredSentinelPort;
    Logger logger = LoggerFactory.getLogger(LocalController.class);
    int port = preferredPort;
    for (int tries = 1; ; tries++) {
      try {
        return new LocalController(
            ControllerServer.start(
                ControllerOptions.lone(dir, port)
                    .with(new ControllerOptions.SentinelOptions(sentinelPort, "")),
                logger));
      } catch (BindException e) {
        if (tries == MAX_PORTS_TRIED) {
          throw e;
        }
        int free = Ports.free(1).getFirst().client();
        // Only the one that is taken changes, so that the other is where users expect it.
        if (sentinelPort != 0 && String.valueOf(e.getMessage()).contains(":" + sentinelPort)) {
          sentinelPort = free;
        } else {
          port = free;
        }
      }
    }
  }

  public static List<String> names(List<NodeProcess> nodes) {
    return nodes.stream().map(node -> node.endpoint().toString()).toList();
  }

  public Endpoint address() {
    return server.address();
  }

  public ControllerClient client() {
    return client;
  }

  /** Plans, starts and follows a job, however it ends. */
  public Job run(Request request, Pace pace, PrintWriter progress)
      throws IOException, InterruptedException {
    return new JobWatch(client, progress).await(client.start(client.plan(request), pace));
  }

  /** Like {@link #run}, for a job that must succeed. */
  public void require(Request request, PrintWriter progress)
      throws IOException, InterruptedException {
    Job job = run(request, Pace.DEFAULT, progress);
    if (job.state() != Job.Phase.SUCCEEDED) {
      throw new IOException("cannot " + job.plan().summary() + ": " + job.message());
    }
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
