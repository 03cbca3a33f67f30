package dev.rtb.samples.provisioner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.rtb.fixtures.Database;
import dev.rtb.fixtures.FreePort;
import dev.rtb.fixtures.SampleProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** A running distribution, and the administrator's client of it. */
record Replica(SampleProcess process, int port, int statusPort) implements AutoCloseable {
  static final String KEY = "invented-test-key-0123456789abcd";
  static final String TOKEN = "invented-test-token";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Status(String operation, String state, String message, String runtimeId) {}

  static SampleProcess.Builder command(Database database, Path kubeconfig) {
    return SampleProcess.of("provisioner")
        .env("PROVISIONER_DATABASE_URL", database.jdbcUrl())
        .env("PROVISIONER_DATABASE_USER", database.user())
        .env("PROVISIONER_DATABASE_PASSWORD", database.password())
        .env("PROVISIONER_SECRET_KEY", KEY)
        .env("PROVISIONER_API_TOKEN", TOKEN + "\n")
        .args("--kubeconfig", kubeconfig, "--log-level", "trace")
        .args("--bind-address=0", "--metrics-bind-address=0", "--health-probe-bind-address=0");
  }

  static Replica start(SampleProcess.Builder command) {
    int port = FreePort.next();
    int statusPort = FreePort.next();
    command.args("--bind-address", "127.0.0.1:" + port);
    command.args("--metrics-bind-address", "127.0.0.1:" + statusPort);
    command.args("--health-probe-bind-address", "127.0.0.1:" + statusPort);
    return new Replica(command.start(), port, statusPort);
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(90)).pollDelay(Duration.ZERO);
  }

  @CanIgnoreReturnValue
  Replica ready() {
    process.awaitReady(statusPort);
    return this;
  }

  String metrics() {
    return SampleProcess.get(statusPort, "/metrics");
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  static HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return HTTP.send(request.timeout(Duration.ofSeconds(90)).build(), BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  HttpResponse<String> post(byte[] body) {
    return send(
        request("/graphql")
            .header("Authorization", "Bearer " + TOKEN)
            .POST(BodyPublishers.ofByteArray(body)));
  }

  /** The variables are JSON text with single quotes for double, and are sent as written. */
  static String body(String query, String variables) {
    var body = new JsonObject();
    body.addProperty("query", query);
    return body.toString().replaceFirst("}$", ",\"variables\":")
        + variables.replace('\'', '"')
        + "}";
  }

  JsonObject ask(String query, String variables) {
    HttpResponse<String> response = post(body(query, variables).getBytes(UTF_8));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return JsonParser.parseString(response.body()).getAsJsonObject();
  }

  /** Returns the one field of an answer that has no errors. */
  static JsonElement data(JsonObject answer) {
    assertThat(answer.get("errors")).isNull();
    return answer.getAsJsonObject("data").asMap().values().iterator().next();
  }

  static List<String> errors(JsonObject answer) {
    JsonArray errors = answer.getAsJsonArray("errors");
    assertThat(errors).as("the errors of %s", answer).isNotNull();
    return errors.asList().stream()
        .map(error -> error.getAsJsonObject().get("message").getAsString())
        .toList();
  }

  /** The verb is Provision or Upgrade. */
  JsonObject mutate(String verb, String id, String kymaConfig) {
    return ask(
        "mutation($id: String!, $config: %sRuntimeInput!) { %sRuntime(id: $id, config: $config) }"
            .formatted(verb, verb.equals("Upgrade") ? "upgrade" : "provision"),
        "{'id': '%s', 'config': {'kymaConfig': %s}}".formatted(id, kymaConfig));
  }

  static String config(String installationOverrides) {
    return "{'version': '1.5', 'installationOverrides': [" + installationOverrides + "]}";
  }

  @CanIgnoreReturnValue
  String provision(String id, String installationOverrides) {
    return data(mutate("Provision", id, config(installationOverrides))).getAsString();
  }

  @CanIgnoreReturnValue
  String upgrade(String id, String installationOverrides) {
    return data(mutate("Upgrade", id, config(installationOverrides))).getAsString();
  }

  Status status(String operation) {
    JsonObject status =
        data(ask(
                "query($id: String!) {"
                    + " runtimeOperationStatus(id: $id) { id operation state message runtimeID } }",
                "{'id': '" + operation + "'}"))
            .getAsJsonObject();
    assertThat(status.get("id").getAsString()).isEqualTo(operation);
    return new Status(
        status.get("operation").getAsString(),
        status.get("state").getAsString(),
        status.get("message").getAsString(),
        status.get("runtimeID").getAsString());
  }

  @CanIgnoreReturnValue
  Status awaitMessage(String operation, String part) {
    return awaitStatus(operation, status -> status.message().contains(part));
  }

  @CanIgnoreReturnValue
  Status awaitState(String operation, String state) {
    return awaitStatus(operation, status -> status.state().equals(state));
  }

  private Status awaitStatus(String operation, Predicate<Status> wanted) {
    soon().untilAsserted(() -> assertThat(status(operation)).matches(wanted));
    return status(operation);
  }

  JsonElement kymaConfig(String id) {
    return data(ask(
            """
            query($id: String!) { runtimeStatus(id: $id) { runtimeConfiguration { kymaConfig {
              version modules installationOverrides { configOverrides { component overrides } }
            } } } }
            """,
            "{'id': '" + id + "'}"))
        .getAsJsonObject()
        .getAsJsonObject("runtimeConfiguration")
        .get("kymaConfig");
  }

  @Override
  public void close() {
    process.close();
  }
}
