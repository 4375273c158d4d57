package io.baton.verify.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.net.Tls;
import io.baton.verify.Certificates;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real etcd, API server and controller manager, with Helm and kubectl. They take their usual
 * ports, so this is only for a process with a network of its own.
 */
final class ControlPlane {
  static final String NAMESPACE = "shop";

  private static final String SERVER = "https://127.0.0.1:6443";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path dir;
  private final Path kubeconfig;
  private final String token = UUID.randomUUID().toString();
  private final HttpClient http;

  ControlPlane(Path dir) throws Exception {
    this.dir = dir;
    var authority = new Certificates(dir);
    Tls.Identity identity = authority.issue("kubernetes", "RSA");
    http =
        HttpClient.newBuilder()
            .sslContext(Tls.load(null, List.of(authority.authority())).context())
            .build();
    kubeconfig =
        Files.writeString(
            dir.resolve("kubeconfig"),
            """
            clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
            users: [{name: test, user: {token: "%s"}}]
            contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
            current-context: test
            """
                .formatted(SERVER, authority.authority(), token, NAMESPACE));

    start("etcd", "--data-dir=" + dir.resolve("etcd"));
    start(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        "--bind-address=127.0.0.1",
        "--advertise-address=" + PodNetwork.BRIDGE,
        "--service-cluster-ip-range=" + PodNetwork.SERVICES,
        "--tls-cert-file=" + identity.certificate(),
        "--tls-private-key-file=" + identity.key(),
        "--token-auth-file=" + Files.writeString(dir.resolve("tokens"), token + ",test,test"),
        "--service-account-issuer=" + SERVER,
        "--service-account-key-file=" + identity.key(),
        "--service-account-signing-key-file=" + identity.key());
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> kubectl("get", "--raw=/readyz").equals("ok"));
    // Those that watch over machines are left out, since there are none.
    start(
        "kube-controller-manager",
        "--kubeconfig=" + kubeconfig,
        "--leader-elect=false",
        "--secure-port=0",
        "--controllers=statefulset,deployment,replicaset,job,disruption,garbagecollector,serviceaccount");
    kubectl("create", "namespace", NAMESPACE);
    kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted");
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> get("serviceaccounts/default").isObject());
  }

  String helm(String... arguments) throws IOException, InterruptedException {
    return run("helm", arguments);
  }

  String kubectl(String... arguments) throws IOException, InterruptedException {
    return run("kubectl", arguments);
  }

  /** A resource of the core API, by its path within the namespace. */
  JsonNode get(String path) throws IOException, InterruptedException {
    return send("GET", path, Map.of());
  }

  JsonNode send(String method, String path, Map<String, ?> body)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(
                    URI.create(SERVER + "/api/v1/namespaces/" + NAMESPACE + "/" + path))
                .header("Authorization", "Bearer " + token)
                .header(
                    "Content-Type",
                    method.equals("PATCH") ? "application/merge-patch+json" : "application/json")
                .method(
                    method,
                    body.isEmpty()
                        ? HttpRequest.BodyPublishers.noBody()
                        : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() >= 300) {
      throw new IOException(method + " " + path + ": " + response.body());
    }
    return JSON.readTree(response.body());
  }

  /** A Secret's value. */
  static String decode(JsonNode value) {
    return new String(Base64.getDecoder().decode(value.asText()), UTF_8);
  }

  private String run(String program, String... arguments) throws IOException, InterruptedException {
    return Tool.run(
        Stream.concat(
                Stream.of("env", "HOME=" + dir, "KUBECONFIG=" + kubeconfig, program),
                Stream.of(arguments))
            .toList(),
        Duration.ofMinutes(15));
  }

  private void start(String... command) throws IOException {
    new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(dir.resolve(command[0] + ".log").toFile())
        .start();
  }
}
