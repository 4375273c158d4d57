package io.baton.net;

import static java.util.Objects.requireNonNull;

import io.baton.runtime.ClientProof;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/** What one side needs for TLS: whom it trusts, and who it is. */
public final class Tls {
  private static final char[] NO_PASSWORD = {};
  private static final String ALIAS = "own";

  private final KeyManager[] keys;
  private final TrustManager[] trust;
  private final SSLContext context;

  /** For dialling nodes. It checks their names, unless the operator's own authority vouches. */
  private final SSLContext dialling;

  private final ClientProof clientProof;
  private final List<String> protocols;
  private final List<String> ciphers;
  private final Serving serving;

  /** A certificate, followed by those that lead to its authority, and its key. */
  public record Identity(Path certificate, Path key, String password) {
    /** Without the password. */
    @Override
    public String toString() {
      return certificate.toString();
    }
  }

  /**
   * What a server decides in a handshake.
   *
   * @param ownOrder whether its order of ciphers counts, and not the client's
   * @param resumes whether a client may resume a session
   */
  private record Serving(boolean ownOrder, boolean resumes) {}

  private record Managers(
      @Nullable X509ExtendedKeyManager keys,
      X509ExtendedTrustManager trust,
      X509ExtendedTrustManager trustInNodes) {}

  private Tls(
      KeyManager[] keys,
      TrustManager[] trust,
      SSLContext context,
      SSLContext dialling,
      ClientProof clientProof,
      List<String> protocols,
      List<String> ciphers,
      Serving serving) {
    this.serving = serving;
    this.keys = keys;
    this.trust = trust;
    this.context = context;
    this.dialling = dialling;
    this.clientProof = clientProof;
    this.protocols = protocols;
    this.ciphers = ciphers;
  }

  /**
   * Reads PEM files. As a server, the result demands certificates.
   *
   * @param authorities if there are none, those that the JDK trusts
   */
  public static Tls load(@Nullable Identity identity, List<Path> authorities) throws IOException {
    return load(identity, authorities, SystemAuthorities::include);
  }

  static Tls load(
      @Nullable Identity identity, List<Path> authorities, Predicate<X509Certificate> isSystems)
      throws IOException {
    return of(read(identity, authorities, isSystems));
  }

  /**
   * Like {@link #load}, but each handshake uses the files as they are then.
   *
   * @param onUnsound hears why changed files cannot be used, and the earlier ones stay in use
   */
  public static Tls renewing(
      @Nullable Identity identity, List<Path> authorities, Consumer<String> onUnsound)
      throws IOException {
    List<Path> files = new ArrayList<>(authorities);
    files.addAll(identity == null ? List.of() : List.of(identity.certificate, identity.key));
    var current =
        new RenewedFiles<>(
            files, () -> read(identity, authorities, SystemAuthorities::include), onUnsound);
    return of(
        new Managers(
            identity == null ? null : new CurrentKeys(() -> requireNonNull(current.get().keys)),
            new CurrentTrust(() -> current.get().trust),
            new CurrentTrust(() -> current.get().trustInNodes)));
  }

  /** The authorities that it trusts now. */
  public List<X509Certificate> authorities() {
    return List.of(((X509ExtendedTrustManager) trust[0]).getAcceptedIssuers());
  }

  private static Managers read(
      @Nullable Identity identity, List<Path> authorities, Predicate<X509Certificate> isSystems)
      throws IOException {
    List<X509Certificate> all = new ArrayList<>();
    for (Path file : authorities) {
      all.addAll(Pem.certificates(file));
    }
    List<X509Certificate> own = all.stream().filter(isSystems.negate()).toList();
    try {
      X509ExtendedTrustManager trust = trustIn(all);
      return new Managers(
          identity == null ? null : keysOf(identity),
          trust,
          own.isEmpty() ? trust : new NodeTrust(trustIn(own), trust));
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  private static Tls of(Managers managers) throws IOException {
    KeyManager[] keys = Stream.ofNullable(managers.keys).toArray(KeyManager[]::new);
    try {
      SSLContext context = contextOf(keys, managers.trust);
      SSLParameters usual = context.getDefaultSSLParameters();
      return new Tls(
          keys,
          new TrustManager[] {managers.trust},
          context,
          contextOf(keys, managers.trustInNodes),
          ClientProof.YES,
          List.of(usual.getProtocols()),
          List.of(usual.getCipherSuites()),
          new Serving(true, true));
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  public Tls asking(ClientProof proof) {
    return new Tls(keys, trust, context, dialling, proof, protocols, ciphers, serving);
  }

  /** Chooses a cipher by its own order, or else by the client's. */
  public Tls preferringOwnCiphers(boolean own) {
    return new Tls(
        keys,
        trust,
        context,
        dialling,
        clientProof,
        protocols,
        ciphers,
        new Serving(own, serving.resumes));
  }

  /** Lets clients resume sessions, so many and for so long, or not at all. A limit of 0 is none. */
  public Tls resuming(boolean resumes, int sessions, int seconds) {
    context.getServerSessionContext().setSessionCacheSize(sessions);
    context.getServerSessionContext().setSessionTimeout(seconds);
    return new Tls(
        keys,
        trust,
        context,
        dialling,
        clientProof,
        protocols,
        ciphers,
        new Serving(serving.ownOrder, resumes));
  }

  /**
   * With fewer versions or ciphers. An empty list leaves the JDK's choice.
   *
   * @param olderCiphers for TLS 1.2, as {@link CipherList} reads them
   * @param suites for TLS 1.3
   */
  public Tls limitedTo(List<String> versions, List<String> olderCiphers, List<String> suites)
      throws IOException {
    List<String> older = ciphers.stream().filter(c -> c.contains("_WITH_")).toList();

    List<String> chosen =
        new ArrayList<>(
            choose(suites, ciphers.stream().filter(c -> !c.contains("_WITH_")).toList()));
    chosen.addAll(olderCiphers.isEmpty() ? older : CipherList.choose(olderCiphers, older));
    return new Tls(
        keys, trust, context, dialling, clientProof, choose(versions, protocols), chosen, serving);
  }

  public SSLContext context() {
    return context;
  }

  public boolean hasIdentity() {
    return keys.length > 0;
  }

  /** Only if it {@link #hasIdentity}. */
  public KeyManager keyManager() {
    return keys[0];
  }

  /** The certificate that this side shows now, and those that lead to its authority. */
  public List<X509Certificate> chain() {
    return List.of(((X509KeyManager) keyManager()).getCertificateChain(ALIAS));
  }

  PrivateKey privateKey() {
    return ((X509KeyManager) keyManager()).getPrivateKey(ALIAS);
  }

  public TrustManager trustManager() {
    return trust[0];
  }

  /** Those of a server. A client takes no notice of what they ask of clients. */
  private SSLParameters parameters() {
    var parameters =
        new SSLParameters(ciphers.toArray(String[]::new), protocols.toArray(String[]::new));
    parameters.setUseCipherSuitesOrder(serving.ownOrder);
    parameters.setWantClientAuth(clientProof == ClientProof.OPTIONAL);
    if (clientProof == ClientProof.YES) {
      parameters.setNeedClientAuth(true);
    }
    return parameters;
  }

  SSLEngine serverEngine() {
    SSLEngine engine = (serving.resumes ? context : unsharedContext()).createSSLEngine();
    engine.setUseClientMode(false);
    engine.setSSLParameters(parameters());
    return engine;
  }

  /**
   * Sessions and the keys of their tickets belong to a context, so none of this one's can be
   * resumed.
   */
  private SSLContext unsharedContext() {
    try {
      return contextOf(keys, trust[0]);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("these keys have made a context before", e);
    }
  }

  /** The node's name is checked unless an authority of the operator's own vouches for it. */
  SSLEngine clientEngine(Endpoint server) {
    SSLEngine engine = dialling.createSSLEngine(server.host(), server.port());
    engine.setUseClientMode(true);
    engine.setSSLParameters(diallingParameters());
    return engine;
  }

  /** Shakes hands on a connected socket, as {@link #clientEngine} would. */
  Socket secure(Socket plain, Endpoint server) throws IOException {
    var socket =
        (SSLSocket)
            dialling.getSocketFactory().createSocket(plain, server.host(), server.port(), true);
    socket.setSSLParameters(diallingParameters());
    socket.startHandshake();
    return socket;
  }

  private SSLParameters diallingParameters() {
    SSLParameters parameters = parameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    return parameters;
  }

  private static SSLContext contextOf(KeyManager[] keys, TrustManager trust)
      throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, new TrustManager[] {trust}, null);
    return context;
  }

  /** In the order in which they are wanted. */
  private static List<String> choose(List<String> wanted, List<String> offered) throws IOException {
    List<String> chosen = new ArrayList<>();
    for (String name : wanted) {
      chosen.add(
          offered.stream()
              .filter(name::equalsIgnoreCase)
              .findAny()
              .orElseThrow(
                  () ->
                      new IOException(
                          "'" + name + "' is not among " + String.join(", ", offered))));
    }
    return wanted.isEmpty() ? offered : chosen;
  }

  private static X509ExtendedKeyManager keysOf(Identity identity)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> chain = Pem.certificates(identity.certificate);
    PrivateKey key = Pem.key(identity.key, identity.password);
    if (!belongTogether(key, chain.getFirst())) {
      throw new IOException(identity.key + " is not the key of " + identity.certificate);
    }
    return keysOf(key, chain);
  }

  static X509ExtendedKeyManager keysOf(PrivateKey key, List<X509Certificate> chain)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    store.setKeyEntry(ALIAS, key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
    var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, NO_PASSWORD);
    return (X509ExtendedKeyManager) factory.getKeyManagers()[0];
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    try {
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (InvalidKeyException | SignatureException e) {
      return false;
    }
  }

  private static X509ExtendedTrustManager trustIn(List<X509Certificate> authorities)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (X509Certificate certificate : authorities) {
      store.setCertificateEntry("authority-" + store.size(), certificate);
    }
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(authorities.isEmpty() ? null : store);
    return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
  }

  /** It never leaves memory, and this kind spends no time on encrypting its keys. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
