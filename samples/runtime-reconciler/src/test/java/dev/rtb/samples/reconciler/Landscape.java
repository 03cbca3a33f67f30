package dev.rtb.samples.reconciler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.rtb.cluster.Api;
import dev.rtb.fixtures.Database;
import dev.rtb.fixtures.Keb;
import dev.rtb.fixtures.LogCapture;
import dev.rtb.fixtures.SampleProcess;
import dev.rtb.samples.support.Sample;
import dev.rtb.testkit.ControlPlane;
import io.kubernetes.client.openapi.models.V1Secret;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * KEB's database, a control plane and one runtime. The reconciler acts as the manifest's
 * ServiceAccount, and every run is checked for credentials in its output.
 */
final class Landscape {
  static final String NAME = "sap-btp-manager";
  static final String RUNTIME = "runtime-1";
  static final ControlPlane CONTROL = ControlPlane.shared();
  static final ControlPlane SHOOT = ControlPlane.builder().name("runtime").shared();
  static final Api<V1Secret> SECRETS = SHOOT.cluster().api(V1Secret.class).in("kyma-system");
  static final Path KUBECONFIG = install();

  final Keb keb;
  private final Map<String, String> environment;

  Landscape(Database database) {
    keb = Keb.create(database);
    environment = new HashMap<>(keb.environment());
    set("DRY_RUN", "false").set("JOB_RECONCILIATION_DELAY", "0").set("JOB_TIMEOUT", "1m");
    SECRETS.delete(NAME);
  }

  private static Path install() {
    String namespace = CONTROL.createNamespace("kcp-system");
    CONTROL.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted");
    CONTROL.apply(read(Path.of("deploy/runtime-reconciler.yaml")), "--warnings-as-errors");
    Keb.addRuntime(CONTROL, RUNTIME, read(SHOOT.kubeconfig()));
    return CONTROL.kubeconfig(namespace, "runtime-reconciler");
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Landscape set(String variable, Object value) {
    environment.put(Variables.PREFIX + variable, value.toString());
    return this;
  }

  Landscape add(String instance) {
    keb.addInstance(instance, RUNTIME, Keb.Format.GCM);
    return this;
  }

  static Map<String, String> secret() {
    return Maps.transformValues(
        SECRETS.get(NAME).orElseThrow().getData(), value -> new String(value, UTF_8));
  }

  static void patch(String json) {
    SECRETS.patch(NAME, Api.Patch.MERGE, json.replace('\'', '"'));
  }

  /** Runs {@code --once} in this JVM. */
  Pass once(String... flags) {
    var arguments = new ArrayList<>(List.of("--once", "-o", "json", "--kubeconfig=" + KUBECONFIG));
    arguments.addAll(List.of(flags));
    var out = new StringWriter();
    try (var logs = LogCapture.start()) {
      int exit =
          Sample.commandLine(new RuntimeReconciler(environment))
              .setOut(new PrintWriter(out))
              .execute(arguments.toArray(String[]::new));
      assertNoCredential(out + logs.text());
      return new Pass(exit, JsonParser.parseString(out.toString()).getAsJsonObject());
    }
  }

  SampleProcess.Builder process(Path launcher) {
    return SampleProcess.of(launcher).env(environment).env("KUBECONFIG", KUBECONFIG);
  }

  void assertNoCredential(String text) {
    String token = read(SHOOT.kubeconfig()).replaceFirst("(?s).*token: (\\S+).*", "$1");
    String password = environment.get(Variables.PREFIX + "DATABASE_PASSWORD");
    String encoded = Base64.getEncoder().encodeToString("invented-".getBytes(UTF_8));
    assertThat(text).doesNotContain("invented-", encoded, token, password);
  }

  record Pass(int exit, JsonObject report) {
    /** Returns each instance's outcome. */
    Map<String, String> outcomes() {
      return Maps.transformValues(entries(), entry -> entry.get("outcome").getAsString());
    }

    String reason(String instance) {
      return entries().get(instance).get("reason").getAsString();
    }

    String keys(String instance) {
      return entries().get(instance).get("keys").toString().replace("\"", "");
    }

    String error() {
      return report.get("error").getAsString();
    }

    private Map<String, JsonObject> entries() {
      return Maps.uniqueIndex(
          report.getAsJsonArray("runtimes").asList().stream().map(JsonObject.class::cast).toList(),
          entry -> entry.get("instance").getAsString());
    }
  }
}
