package io.baton.net;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * What a loop's new TCP sockets are given.
 *
 * @param keepAliveSeconds the silence after which a peer is probed, or 0 for never
 * @param backlog how many connections may wait to be accepted
 * @param mark Linux's SO_MARK for listening sockets and those that they accept, or 0 for none
 * @param source where dialled links of its family come from, or null to leave that to the system
 */
public record SocketOptions(
    int keepAliveSeconds, int backlog, int mark, @Nullable InetAddress source) {
  static final SocketOptions DEFAULT = new SocketOptions(300, NetUtil.SOMAXCONN, 0, null);
}
