package dev.rtb.samples.demo;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import dev.rtb.fixtures.Database;
import dev.rtb.fixtures.FreePort;
import dev.rtb.fixtures.Keb;
import dev.rtb.fixtures.SampleProcess;
import dev.rtb.testkit.ControlPlane;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** A GraphQL mutation becomes Installer overrides. One cluster plays both parts. */
final class ProvisionerTour {
  private static final Gson GSON = new Gson();
  private static final String MUTATION =
      "mutation($config: ProvisionRuntimeInput!) { provisionRuntime(id: \"rt-1\", config: $config) }";
  private static final String VARIABLES =
      """
      {"config": {"kymaConfig": {"version": "1.5", "installationOverrides": [{
        "configOverrides": [
          {"overrides": {"global.domainName": "rt-1.example"}},
          {"component": "monitoring", "overrides": {"grafana.replicas": 2}}],
        "secretOverrides": [
          {"component": "monitoring", "overrides": {"grafana.password": "invented"}}]}]}}}""";
  private static final String STATUS =
      "{ runtimeStatus(id: \"rt-1\") { lastOperationStatus { state message } } }";

  private final HttpClient http =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private final String token = UUID.randomUUID().toString();
  private final String address = "127.0.0.1:" + FreePort.next();

  private ProvisionerTour() {}

  /** Returns what to try next. */
  static String run(Stage stage) throws IOException {
    return new ProvisionerTour().play(stage);
  }

  private String play(Stage stage) throws IOException {
    ControlPlane plane = stage.controlPlane();
    Database database = stage.database();
    Keb.addRuntime(plane, "rt-1", Files.readString(plane.kubeconfig()));

    stage.step("Starting the provisioner");
    stage.serve(
        SampleProcess.of(stage.launcher("provisioner"))
            .env("PROVISIONER_DATABASE_URL", database.jdbcUrl())
            .env("PROVISIONER_DATABASE_USER", database.user())
            .env("PROVISIONER_DATABASE_PASSWORD", database.password())
            .env("PROVISIONER_SECRET_KEY", Keb.KEY)
            .env("PROVISIONER_API_TOKEN", token)
            .args("--kubeconfig", plane.kubeconfig(), "--bind-address", address),
        FreePort.next());

    stage.step("Sending a mutation:");
    stage.show(MUTATION + "\n" + VARIABLES + "\n\n" + post(MUTATION, VARIABLES));
    stage.await("the operation to end", () -> post(STATUS, "{}").matches(".*(Succeeded|Failed).*"));
    stage.step("The operation has ended:");
    stage.show(post(STATUS, "{}"));
    stage.step("The runtime now has these objects:");
    stage.show(
        plane.kubectl(
            "get",
            "configmaps,secrets",
            "--namespace=kyma-installer",
            "--selector=installer=overrides",
            "--label-columns=component"));

    return "%s -n kyma-installer get configmaps -o yaml\ncurl -s http://%s/graphql -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d %s"
        .formatted(
            Stage.kubectl(plane),
            address,
            token,
            Stage.quote(GSON.toJson(Map.of("query", STATUS))));
  }

  private String post(String query, String variables) {
    String body =
        GSON.toJson(Map.of("query", query, "variables", JsonParser.parseString(variables)));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/graphql"))
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .timeout(Duration.ofMinutes(1))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofString()).body().strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted", e);
    }
  }
}
