package io.baton.runtime;

/** Opens links. */
public interface Dialer {
  /** Starts connecting. The link takes writes at once and sends them when it is established. */
  Link dial(Endpoint endpoint, Link.Listener listener);
}
