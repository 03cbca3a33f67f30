package dev.rtb.cluster;

import java.io.IOException;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** Where an API server is, how to recognise it, and who we are to it. */
record Endpoint(
    HttpUrl server,
    Trust trust,
    Credentials credentials,
    Headers impersonation,
    @Nullable Proxy proxy,
    @Nullable String podNamespace) {

  /** The kubelet replaces a token well before it expires, so a minute-old read is good. */
  static final int REREAD_SECONDS = 60;

  private static final String IN_CLUSTER = "in-cluster configuration";

  /** Looks where kubectl looks, but never falls back to localhost:8080 as client-java does. */
  static Endpoint discover(Map<String, String> environment, Path serviceAccount, Path home) {
    String files = environment.getOrDefault("KUBECONFIG", "");
    if (!files.isBlank()) {
      return Kubeconfig.ofPathList(files).endpoint();
    }
    String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
    if (!host.isEmpty() && Files.exists(serviceAccount.resolve("token"))) {
      String port = environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443");
      return inCluster(host, port, serviceAccount);
    }
    Path standard = home.resolve(".kube").resolve("config");
    if (Files.exists(standard)) {
      return Kubeconfig.ofFile(standard).endpoint();
    }
    throw ClusterException.invalidKubeconfig(
        "no cluster found",
        "KUBECONFIG is not set, no ServiceAccount token is mounted, and %s does not exist"
            .formatted(standard));
  }

  private static Endpoint inCluster(String host, String port, Path directory) {
    HttpUrl server =
        HttpUrl.parse("https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    if (server == null) {
      throw ClusterException.invalidKubeconfig(
          IN_CLUSTER, "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT make no address");
    }
    Credentials.Source token =
        () ->
            new Credentials.Identity(
                "Bearer " + Files.readString(directory.resolve("token")).strip(),
                "",
                "",
                Instant.now().plusSeconds(REREAD_SECONDS));
    try {
      Path namespace = directory.resolve("namespace");
      return new Endpoint(
          server,
          Trust.of(IN_CLUSTER, Files.readString(directory.resolve("ca.crt")), ""),
          new Credentials(token),
          Headers.of(),
          null,
          Files.exists(namespace) ? Files.readString(namespace).strip() : null);
    } catch (IOException e) {
      throw ClusterException.invalidKubeconfig(IN_CLUSTER, "cannot read " + e.getMessage());
    }
  }
}
