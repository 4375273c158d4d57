package io.baton.client;

import io.valkey.DefaultJedisClientConfig;
import io.valkey.JedisClientConfig;
import javax.net.ssl.SSLParameters;

/**
 * Makes TLS check host names where it relies on the JVM's trust store. valkey-java does not, and
 * would send the password to anyone who has a certificate from a public authority.
 */
final class HostNameCheck {
  private HostNameCheck() {}

  /** A config with a socket factory or a verifier of its own has decided whom it trusts. */
  static JedisClientConfig addedTo(JedisClientConfig config) {
    if (!config.isSsl()
        || config.getSslSocketFactory() != null
        || config.getHostnameVerifier() != null) {
      return config;
    }
    return DefaultJedisClientConfig.builder()
        .protocol(config.getRedisProtocol())
        .connectionTimeoutMillis(config.getConnectionTimeoutMillis())
        .socketTimeoutMillis(config.getSocketTimeoutMillis())
        .blockingSocketTimeoutMillis(config.getBlockingSocketTimeoutMillis())
        .credentialsProvider(config.getCredentialsProvider())
        .database(config.getDatabase())
        .clientName(config.getClientName())
        .hostAndPortMapper(config.getHostAndPortMapper())
        .clientSetInfoConfig(config.getClientSetInfoConfig())
        .clientCapaConfig(config.getClientCapaConfig())
        .ssl(true)
        .sslParameters(checkingNames(config))
        .build();
  }

  /** A copy, since the caller may use its parameters elsewhere. */
  private static SSLParameters checkingNames(JedisClientConfig config) {
    SSLParameters given = config.getSslParameters();
    var parameters = new SSLParameters();
    if (given != null) {
      parameters.setProtocols(given.getProtocols());
      parameters.setCipherSuites(given.getCipherSuites());
      parameters.setServerNames(given.getServerNames());
      parameters.setAlgorithmConstraints(given.getAlgorithmConstraints());
      parameters.setApplicationProtocols(given.getApplicationProtocols());
    }
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    return parameters;
  }
}
