package dev.rtb.samples.demo;

import static java.util.stream.Collectors.joining;

import dev.rtb.fixtures.Keb;
import dev.rtb.fixtures.SampleProcess;
import dev.rtb.testkit.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;

/** A Secret is made from a database, damaged, and repaired. One cluster plays both parts. */
final class ReconcilerTour {
  private static final String SAMPLE = "runtime-reconciler";
  private static final String SECRET = "secret/sap-btp-manager";

  private ReconcilerTour() {}

  /** Returns what to try next. */
  static String run(Stage stage) throws IOException {
    ControlPlane plane = stage.controlPlane();
    Keb keb = Keb.create(stage.database());
    stage.step("Seeding the database with one runtime's invented credentials, encrypted");
    keb.addInstance("shop", "runtime-1", Keb.Format.GCM);
    Keb.addRuntime(plane, "runtime-1", Files.readString(plane.kubeconfig()));

    Map<String, String> environment = new TreeMap<>(keb.environment());
    environment.put("RUNTIME_RECONCILER_DRY_RUN", "false");
    environment.put("RUNTIME_RECONCILER_JOB_RECONCILIATION_DELAY", "0s");
    SampleProcess.Builder pass =
        SampleProcess.of(stage.launcher(SAMPLE))
            .env(environment)
            .args("--once", "--kubeconfig", plane.kubeconfig());

    stage.step("The first pass creates the Secret:");
    stage.show(report(pass));
    stage.step("Damaging it: one key is edited, and one removed");
    plane.kubectl(
        "patch",
        SECRET,
        "--namespace=kyma-system",
        "--type=merge",
        "--patch={\"stringData\": {\"sm_url\": \"damaged\"}, \"data\": {\"clientsecret\": null}}");
    stage.show(keys(plane));
    stage.step("The next pass repairs it:");
    stage.show(report(pass));
    stage.show(keys(plane));

    String variables =
        environment.entrySet().stream()
            .map(variable -> variable.getKey() + "=" + Stage.quote(variable.getValue()) + " \\\n")
            .collect(joining());
    return "%s -n kyma-system delete %s\n\n%s%s --once --kubeconfig %s"
        .formatted(
            Stage.kubectl(plane),
            SECRET,
            variables,
            Stage.quote(stage.launcher(SAMPLE)),
            Stage.quote(plane.kubeconfig()));
  }

  private static String report(SampleProcess.Builder pass) {
    SampleProcess.Result result = pass.run();
    if (result.exitCode() != 0) {
      throw new IllegalStateException("the pass failed:\n" + result.out() + result.err());
    }
    return result.out();
  }

  private static String keys(ControlPlane plane) {
    return plane.kubectl(
        "get",
        SECRET,
        "--namespace=kyma-system",
        "--output=go-template={{range $key, $value := .data}}{{$key}}: "
            + "{{len (base64decode $value)}} bytes\n{{end}}");
  }
}
