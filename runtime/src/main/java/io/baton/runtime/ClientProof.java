package io.baton.runtime;

/** Whether a TLS client must show a certificate. One that it shows must always be trusted. */
public enum ClientProof {
  NO,
  YES,
  OPTIONAL
}
