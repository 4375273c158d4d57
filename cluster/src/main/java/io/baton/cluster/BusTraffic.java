package io.baton.cluster;

/** Running totals of what this node's bus has carried. */
public final class BusTraffic {
  long messagesSent;
  long messagesReceived;
  long bytesSent;
  long bytesReceived;
  long overflowedLinks;

  BusTraffic() {}

  public long messagesSent() {
    return messagesSent;
  }

  /** Leaves out packets that were passed over. */
  public long messagesReceived() {
    return messagesReceived;
  }

  public long bytesSent() {
    return bytesSent;
  }

  public long bytesReceived() {
    return bytesReceived;
  }

  /** Links closed because the other end did not take what was sent. */
  public long overflowedLinks() {
    return overflowedLinks;
  }
}
