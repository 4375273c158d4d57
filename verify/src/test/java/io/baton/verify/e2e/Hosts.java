package io.baton.verify.e2e;

import io.baton.cli.local.ServerProgram;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.util.List;

/**
 * Network namespaces on one bridge. A host that is cut off loses its packets to the other hosts in
 * silence, while clients, which are at the bridge itself, still reach it.
 */
final class Hosts {
  private static final String NETWORK = "10.77.0.";

  private final int count;

  /** Only for a process in network and mount namespaces of its own, as under bin/fault-run. */
  Hosts(int count) throws IOException, InterruptedException {
    if (ProcessHandle.current().pid() != 1) {
      throw new IOException("this must be started by bin/fault-run");
    }
    this.count = count;
    run("mount -t tmpfs none /run");
    run("ip link set lo up");
    run("ip link add switch type bridge");
    run("ip address add " + NETWORK + "254/24 dev switch");
    run("ip link set switch up");
    for (int host = 0; host < count; host++) {
      String name = "host" + host;
      run("ip netns add " + name);
      run("ip link add " + name + " type veth peer name eth0 netns " + name);
      run("ip link set " + name + " master switch up");
      run("ip -n " + name + " address add " + address(host) + "/24 dev eth0");
      run("ip -n " + name + " link set eth0 up");
      run("ip -n " + name + " link set lo up");
    }
  }

  static String address(int host) {
    return NETWORK + (host + 1);
  }

  static ServerProgram on(int host, ServerProgram program) {
    return program.under("ip", "netns", "exec", "host" + host);
  }

  /** Gives the two ends of each of its links a hardware address for each other that nobody has. */
  void cutOff(int host) throws IOException, InterruptedException {
    forLinksOf(host, "ip -n host%d neighbour replace %s lladdr 02:00:00:00:00:01 dev eth0");
  }

  void reconnect(int host) throws IOException, InterruptedException {
    forLinksOf(host, "ip -n host%d neighbour delete %s dev eth0");
  }

  private void forLinksOf(int host, String command) throws IOException, InterruptedException {
    for (int other = 0; other < count; other++) {
      if (other != host) {
        run(command.formatted(host, address(other)));
        run(command.formatted(other, address(host)));
      }
    }
  }

  private static void run(String command) throws IOException, InterruptedException {
    Tool.run(List.of(command.split(" ", -1)));
  }
}
