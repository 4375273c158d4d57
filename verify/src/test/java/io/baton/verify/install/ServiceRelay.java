package io.baton.verify.install;

import io.baton.runtime.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** A Service's address, which passes each connection on to one of its ready pods. */
final class ServiceRelay {
  private static final int CONNECT_MILLIS = 2000;

  private volatile List<Endpoint> ready = List.of();

  ServiceRelay(Endpoint address) throws IOException {
    var port = new ServerSocket(address.port(), 128, InetAddress.ofLiteral(address.host()));
    Thread.startVirtualThread(() -> accept(port));
  }

  void sendTo(List<Endpoint> pods) {
    ready = pods;
  }

  private void accept(ServerSocket port) {
    try (port) {
      for (int turn = 0; !port.isClosed(); turn++) {
        Socket client = port.accept();
        List<Endpoint> pods = ready;
        if (pods.isEmpty()) {
          client.close();
        } else {
          Endpoint pod = pods.get(turn % pods.size());
          Thread.startVirtualThread(() -> relay(client, pod));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void relay(Socket client, Endpoint pod) {
    try (client;
        var server = new Socket()) {
      server.connect(new InetSocketAddress(pod.host(), pod.port()), CONNECT_MILLIS);
      Thread requests = Thread.startVirtualThread(() -> copy(client, server));
      copy(server, client);
      requests.join();
    } catch (IOException | InterruptedException e) {
      // The client finds its connection closed.
    }
  }

  private static void copy(Socket from, Socket to) {
    try (Closeable _ = to::shutdownOutput) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException e) {
      // So does the other side.
    }
  }
}
