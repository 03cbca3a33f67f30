package dev.rtb.housekeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.rtb.cluster.Cluster;
import dev.rtb.cluster.ClusterException;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Pipeline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fake server, as a real one expires a list only after minutes. */
class ExpiredListTest {
  private final AtomicInteger expiries = new AtomicInteger();
  @TempDir Path directory;

  @Test
  void aListThatExpiresIsBegunAgainAndNoPodCountsTwice() throws IOException {
    expiries.set(2);

    DriftReport report = audit();

    assertThat(report.checked()).isEqualTo(2);
    assertThat(report.drifted()).map(DriftReport.Pod::name).containsExactly("first", "last");
  }

  @Test
  void aListThatNeverEndsIsAFailureAndNotAShortReport() {
    expiries.set(Integer.MAX_VALUE);

    assertThatThrownBy(this::audit)
        .isInstanceOf(ClusterException.class)
        .hasMessageContaining("410");
  }

  private DriftReport audit() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/api/v1/pods", this::answer);
    server.start();
    Path kubeconfig =
        Files.writeString(
            directory.resolve("kubeconfig"),
            """
            current-context: c
            contexts: [{name: c, context: {cluster: c, user: u}}]
            clusters: [{name: c, cluster: {server: "http://127.0.0.1:%d"}}]
            users: [{name: u, user: {}}]
            """
                .formatted(server.getAddress().getPort()));
    String config = "{features: {set-fips-mode: {}}, namespaces: {a: [all]}}";
    try (Cluster cluster = Cluster.fromKubeconfig(kubeconfig)) {
      return Housekeeper.audit(
          cluster, Pipeline.builder(ConfigSource.text("config.yaml", config)).build());
    } finally {
      server.stop(0);
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    boolean first = !exchange.getRequestURI().getQuery().contains("continue=");
    boolean expired = !first && expiries.getAndDecrement() > 0;
    String json =
        expired
            ? "{'kind':'Status','reason':'Expired','code':410}"
            : """
            {'kind':'PodList','metadata':{'continue':'%s'},
             'items':[{'metadata':{'namespace':'a','name':'%s'},'spec':%s}]}"""
                .formatted(first ? "more" : "", first ? "first" : "last", Site.SPEC);
    byte[] body = Site.json(json).toString().getBytes(UTF_8);
    exchange.sendResponseHeaders(expired ? 410 : 200, body.length);
    try (exchange) {
      exchange.getResponseBody().write(body);
    }
  }
}
