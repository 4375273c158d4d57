package io.baton.net;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Checks the certificates of nodes that are dialled. As in Valkey, one from the operator's own
 * authority is good for any node. Any other must also name the host that was dialled.
 */
final class NodeTrust extends X509ExtendedTrustManager {
  private final X509ExtendedTrustManager own;
  private final X509ExtendedTrustManager all;

  /** {@code all} checks the name, if the connection's parameters ask for that. */
  NodeTrust(X509ExtendedTrustManager own, X509ExtendedTrustManager all) {
    this.own = own;
    this.all = all;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    if (!isOwn(chain, type)) {
      all.checkServerTrusted(chain, type, socket);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    if (!isOwn(chain, type)) {
      all.checkServerTrusted(chain, type, engine);
    }
  }

  /** Without a connection there is no name to check. */
  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    own.checkServerTrusted(chain, type);
  }

  private boolean isOwn(X509Certificate[] chain, String type) {
    try {
      own.checkServerTrusted(chain, type);
      return true;
    } catch (CertificateException e) {
      return false;
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    all.checkClientTrusted(chain, type, socket);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    all.checkClientTrusted(chain, type, engine);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    all.checkClientTrusted(chain, type);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return all.getAcceptedIssuers();
  }
}
