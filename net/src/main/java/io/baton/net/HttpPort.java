package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP server on a thread of its own, which listens on exactly the addresses that it is given.
 *
 * <p>It shares the process's descriptors with clients and data files, so it holds a fixed number of
 * connections. A further one replaces the connection that has kept the server waiting longest. That
 * way, clients that never finish a request cannot lock a health check out.
 */
public final class HttpPort implements AutoCloseable {
  private static final int MAX_HEADER_BYTES = 32 * 1024;

  private final EventLoop loop;
  private final ServerPort port;
  private final Limits limits;
  private final @Nullable Tls tls;
  private final ExecutorService handlers = Executors.newVirtualThreadPerTaskExecutor();

  /** The connections whose client has to send or read next, the longest waiting first. */
  private final SequencedSet<Connection> waiting = new LinkedHashSet<>();

  private int answering;

  /**
   * What clients may use up.
   *
   * @param clientTime how long a client has to read the last response and send a whole request
   * @param bodyBytes how much of a request's body is kept; the rest is dropped
   */
  public record Limits(int connections, Duration clientTime, int bodyBytes) {}

  /** A whole request. Headers are found by their names in any letter case. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Request(
      InetAddress client, String method, String path, Map<String, String> headers, byte[] body) {}

  /** The body is left out if the request was HEAD. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Response(int status, Map<String, String> headers, byte[] body) {
    static Response text(int status, String line) {
      return new Response(
          status,
          Map.of("Content-Type", "text/plain; charset=utf-8"),
          (line + "\n").getBytes(UTF_8));
    }
  }

  private HttpPort(EventLoop loop, ServerPort port, Limits limits, @Nullable Tls tls) {
    this.loop = loop;
    this.port = port;
    this.limits = limits;
    this.tls = tls;
  }

  /** Takes the port, as {@link ServerPort#bind} does. Connections wait until {@link #serve}. */
  public static HttpPort bind(List<String> hosts, int port, Limits limits, @Nullable Tls tls)
      throws IOException {
    var loop = new EventLoop("baton-http-" + port, new Faults());
    try {
      return new HttpPort(loop, ServerPort.bind(loop, hosts, port), limits, tls);
    } catch (IOException e) {
      loop.close();
      throw e;
    }
  }

  /** Begins to answer. The handler runs on a thread for each request, and may block. */
  public void serve(Function<Request, Response> handler) {
    loop.execute(() -> port.acceptSockets(socket -> admit(socket, handler)));
  }

  /** Listens on other addresses, as {@link ServerPort#moveTo} does. */
  public void moveTo(List<String> hosts) throws IOException {
    port.moveTo(hosts, port.number());
  }

  private void admit(Channel socket, Function<Request, Response> handler) {
    if (answering == limits.connections) {
      var _ = socket.close();
      return;
    }
    if (answering + waiting.size() == limits.connections) {
      waiting.getFirst().close();
    }
    socket.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    if (tls != null) {
      socket.pipeline().addLast(new SslHandler(tls.serverEngine()));
    }
    var connection = new Connection(socket, handler);
    socket
        .pipeline()
        .addLast(
            new HttpServerCodec(new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES)),
            new HttpServerExpectContinueHandler(),
            connection);
    connection.startWaiting();
  }

  @Override
  public void close() {
    loop.close();
    handlers.shutdownNow();
  }

  /** Answers one request at a time. */
  private final class Connection extends SimpleChannelInboundHandler<HttpObject> {
    private final Channel socket;
    private final Function<Request, Response> handler;
    private ByteArrayOutputStream body = new ByteArrayOutputStream();
    private @Nullable HttpRequest head;
    private Scheduler.@Nullable Timer deadline;

    /** From the end of a request until its response has been sent. */
    private boolean owesResponse;

    private boolean keepAlive;

    Connection(Channel socket, Function<Request, Response> handler) {
      this.socket = socket;
      this.handler = handler;
    }

    void startWaiting() {
      waiting.add(this);
      deadline = loop.schedule(limits.clientTime.toMillis(), this::close);
    }

    private void stopWaiting() {
      waiting.remove(this);
      if (deadline != null) {
        deadline.cancel();
      }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
      if (owesResponse || !waiting.contains(this)) {
        // A client that pipelines sends the rest again when it sees the connection close.
        keepAlive = false;
        socket.config().setAutoRead(false);
        return;
      }
      if (part.decoderResult().isFailure()) {
        keepAlive = false;
        respond(Response.text(400, "not an HTTP request, or its headers are too long"));
        return;
      }
      if (part instanceof HttpRequest request) {
        head = request;
      }
      if (part instanceof HttpContent content) {
        int kept = Math.min(content.content().readableBytes(), limits.bodyBytes - body.size());
        body.writeBytes(ByteBufUtil.getBytes(content.content().readSlice(kept)));
      }
      if (part instanceof LastHttpContent && head != null) {
        keepAlive = HttpUtil.isKeepAlive(head);
        try {
          answer(request(head));
        } catch (URISyntaxException e) {
          respond(Response.text(400, "the path is not valid: " + e.getReason()));
        }
        body = new ByteArrayOutputStream();
      }
    }

    private Request request(HttpRequest head) throws URISyntaxException {
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      head.headers().forEach(header -> headers.putIfAbsent(header.getKey(), header.getValue()));
      return new Request(
          ((InetSocketAddress) socket.remoteAddress()).getAddress(),
          head.method().name(),
          Objects.requireNonNullElse(new URI(head.uri()).getPath(), ""),
          headers,
          body.toByteArray());
    }

    /** The handler keeps its place among the connections even if its client goes away. */
    private void answer(Request request) {
      owesResponse = true;
      stopWaiting();
      answering++;
      handlers.execute(
          () -> {
            Response response = Response.text(500, "internal error");
            try {
              response = handler.apply(request);
            } finally {
              answered(response);
            }
          });
    }

    private void answered(Response response) {
      loop.execute(
          () -> {
            answering--;
            startWaiting();
            respond(response);
          });
    }

    private void respond(Response response) {
      owesResponse = true;
      var message =
          new DefaultFullHttpResponse(
              HttpVersion.HTTP_1_1,
              HttpResponseStatus.valueOf(response.status),
              Unpooled.wrappedBuffer(response.body));
      response.headers.forEach(message.headers()::set);
      HttpUtil.setContentLength(message, response.body.length);
      message.headers().set(HttpHeaderNames.CONNECTION, keepAlive ? "keep-alive" : "close");
      var _ =
          socket
              .writeAndFlush(message)
              .addListener(
                  sent -> {
                    owesResponse = false;
                    if (!sent.isSuccess() || !keepAlive) {
                      close();
                    }
                  });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      // A client that has stopped sending may still read its response.
      if (event instanceof ChannelInputShutdownEvent) {
        keepAlive = false;
        if (!owesResponse) {
          close();
        }
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      stopWaiting();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      close();
    }

    void close() {
      stopWaiting();
      var _ = socket.close();
    }
  }

  /** A fault here concerns one connection, so it is printed and the process goes on. */
  private static final class Faults implements EventLoop.Owner {
    @Override
    public void linkFailed(Endpoint remote, Throwable cause) {
      taskFailed(cause);
    }

    @Override
    public void taskFailed(Throwable cause) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
    }
  }
}
