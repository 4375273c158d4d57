package io.baton.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SendQueueTest {
  /** TLS releases a chunk as soon as it has encrypted it, though the kernel has taken nothing. */
  @Test
  void aChunkThatIsReleasedWhileTheSocketIsFullIsFreedOnce() throws IOException {
    List<ByteBuf> written = new ArrayList<>();
    var channel =
        new EmbeddedChannel(
            new ChannelOutboundHandlerAdapter() {
              @Override
              public void write(ChannelHandlerContext context, Object chunk, ChannelPromise sent) {
                written.add((ByteBuf) chunk);
                ((ByteBuf) chunk).release();
                context.channel().unsafe().outboundBuffer().setUserDefinedWritability(1, false);
              }
            });
    var outlet = new ChannelOutlet(channel);
    var queue = new SendQueue();
    queue.add(new byte[10], 0, 10);

    assertThat(queue.sendTo(outlet)).isFalse();
    channel.unsafe().outboundBuffer().setUserDefinedWritability(1, true);
    assertThat(queue.sendTo(outlet)).isTrue();
    assertThat(written).singleElement().extracting(ByteBuf::refCnt).isEqualTo(0);
  }
}
