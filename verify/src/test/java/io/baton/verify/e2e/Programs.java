package io.baton.verify.e2e;

import io.baton.cli.local.ServerProgram;
import io.baton.server.Peers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The programs that these tests run. A test that asks for a missing peer is skipped. */
final class Programs {
  private Programs() {}

  /** Baton for {@code baton}, or else a peer's server such as {@code valkey-server}. */
  static ServerProgram server(String name) {
    return name.equals("baton")
        ? ServerProgram.baton()
        : ServerProgram.of(Peers.executable(name).toString());
  }

  /** The command line of {@code baton} with these arguments, which are separated by spaces. */
  static List<String> baton(String arguments) {
    return ServerProgram.batonCommand(List.of(arguments.split(" ", -1)));
  }

  /** Runs one of Valkey's tools with arguments that are separated by spaces. It must succeed. */
  static String tool(String name, String arguments) throws IOException, InterruptedException {
    var command = new ArrayList<>(List.of(Peers.executable(name).toString()));
    command.addAll(List.of(arguments.split(" ", -1)));
    return Tool.run(command);
  }

  /** Sends a signal such as STOP to a process or, given a negated ID, to its process group. */
  static void signal(String name, long pid) throws IOException, InterruptedException {
    Tool.run(List.of("bash", "-c", "kill -s " + name + " -- " + pid));
  }
}
