package io.baton.net;

class NioTransportTest extends TransportContract {
  NioTransportTest() {
    super(Transport.NIO);
  }
}
