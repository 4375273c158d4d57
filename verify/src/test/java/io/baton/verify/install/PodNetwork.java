package io.baton.verify.install;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A network namespace for each pod on one bridge, and a hosts file in the place of cluster DNS. No
 * address is used twice, and packets to one that is gone are lost in silence.
 */
final class PodNetwork {
  static final String BRIDGE = "10.78.0.1";
  static final String SERVICES = "10.78.1.0/24";

  private static final int HOSTS_BYTES = 16_384;

  private final Path hosts;
  private int lastAddress = 1;

  PodNetwork(Path hosts) throws IOException, InterruptedException {
    if (ProcessHandle.current().pid() != 1) {
      throw new IOException("this must be started in namespaces of its own, as by ChartTest");
    }
    this.hosts = hosts;
    run("mount -t tmpfs none /run");
    run("ip link set lo up");
    // Or it would take the address of whichever port has the lowest.
    run("ip link add switch address 02:00:00:00:00:01 type bridge");
    run("ip address add " + BRIDGE + "/16 dev switch");
    run("ip link set switch up");
    publish(Map.of());
  }

  Path hosts() {
    return hosts;
  }

  /** Gives the address, after which the namespace is named. */
  synchronized String attach() throws IOException, InterruptedException {
    String address = "10.78.0." + ++lastAddress;
    run("ip netns add " + address);
    run("ip link add pod" + lastAddress + " type veth peer name eth0 netns " + address);
    run("ip link set pod" + lastAddress + " master switch up");
    run("ip -n " + address + " address add " + address + "/16 dev eth0");
    run("ip -n " + address + " link set eth0 up");
    run("ip -n " + address + " link set lo up");
    return address;
  }

  static List<String> at(String address, List<String> command) {
    return Stream.concat(Stream.of("nsenter", "--net=/run/netns/" + address), command.stream())
        .toList();
  }

  void detach(String address) throws IOException, InterruptedException {
    run("ip netns delete " + address);
  }

  void addService(String address) throws IOException, InterruptedException {
    run("ip address replace " + address + "/32 dev switch");
  }

  /** Overwrites the file at one length, since pods have it mounted and must never find it empty. */
  void publish(Map<String, String> addresses) throws IOException {
    var text = new StringBuilder("127.0.0.1 localhost\n");
    addresses.forEach((name, address) -> text.append(address + " " + name + "\n"));
    Files.writeString(hosts, text.repeat('\n', HOSTS_BYTES - text.length()), CREATE, WRITE);
  }

  private static void run(String command) throws IOException, InterruptedException {
    Tool.run(List.of(command.split(" ", -1)));
  }
}
