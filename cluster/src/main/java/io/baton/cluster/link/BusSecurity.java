package io.baton.cluster.link;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;

/** What the bus needs to know of its node's access control. */
public interface BusSecurity {
  /** For a bus that admits anyone. */
  BusSecurity OPEN =
      new BusSecurity() {
        @Override
        public BusPasswords passwords() {
          return BusPasswords.NONE;
        }

        @Override
        public boolean isProtectedFrom(Endpoint caller) {
          return false;
        }

        @Override
        public boolean hasSecret() {
          return false;
        }

        @Override
        public boolean provesSecret(Link link) {
          return false;
        }

        @Override
        public byte[] nonce(int length) {
          return new byte[length]; // With no password, there is nothing to replay.
        }
      };

  /** The passwords as they are now. This is asked for every heartbeat. */
  BusPasswords passwords();

  /** Whether protected mode shuts this caller out. */
  boolean isProtectedFrom(Endpoint caller);

  /** Whether every new link must prove cluster-bus-secret. */
  boolean hasSecret();

  /** Whether the link carries nothing until its other end has proved cluster-bus-secret. */
  boolean provesSecret(Link link);

  /** Bytes that nobody can predict. */
  byte[] nonce(int length);
}
