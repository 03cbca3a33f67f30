package dev.rtb.reconciler;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.rtb.cluster.Api;
import dev.rtb.fixtures.Database;
import dev.rtb.fixtures.Postgres;
import dev.rtb.testkit.ControlPlane;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** A table of passwords, each of which belongs in the Secret named after its row. */
final class Tenants {
  static final String SQL = "SELECT name AS id, password FROM tenants; ";
  static final String PASSWORD = "invented-password";

  final ControlPlane plane = ControlPlane.shared();
  final String namespace = plane.createNamespace();
  final Api<V1Secret> secrets = plane.cluster().api(V1Secret.class).in(namespace);
  final Database database = Postgres.shared().createDatabase();

  Tenants() {
    database.execute("CREATE TABLE tenants (name text, password text)");
  }

  void add(String... names) {
    for (String name : names) {
      database.execute("INSERT INTO tenants VALUES (?, ?)", name, PASSWORD);
    }
  }

  DesiredSecret map(ResultSet row) throws SQLException {
    return DesiredSecret.builder(namespace, row.getString("id"))
        .data("user", "app")
        .data("password", row.getString("password"))
        .build();
  }

  JdbcSecretSource source() {
    return JdbcSecretSource.of(database.dataSource(), SQL, this::map);
  }

  SecretReconciler.Builder local() {
    return local(source());
  }

  SecretReconciler.Builder local(SecretSource source) {
    return writing(source, ClusterResolver.local(plane.cluster()));
  }

  /** Reaches each runtime by the Secret that {@link #kubeconfig} made. */
  SecretReconciler.Builder remote() {
    return writing(
        source(),
        ClusterResolver.kubeconfigSecrets(
            plane.cluster(), namespace, id -> "kubeconfig-" + id, "config"));
  }

  static SecretReconciler.Builder writing(SecretSource source, ClusterResolver clusters) {
    return SecretReconciler.builder(source, clusters).dryRun(false).timeout(Duration.ofMinutes(1));
  }

  String adminKubeconfig() throws IOException {
    return Files.readString(plane.kubeconfig());
  }

  void kubeconfig(String id, String content) {
    create("kubeconfig-" + id, "config", content);
  }

  V1Secret create(String name, String key, String value) {
    return secrets.create(
        new V1Secret().metadata(new V1ObjectMeta().name(name)).putStringDataItem(key, value));
  }

  V1Secret patch(String name, String json) {
    return secrets.patch(name, Api.Patch.MERGE, json.replace('\'', '"'));
  }

  Map<String, String> data(String name) {
    return Maps.transformValues(
        secrets.get(name).orElseThrow().getData(), value -> new String(value, UTF_8));
  }

  String version(String name) {
    return secrets.get(name).orElseThrow().getMetadata().getResourceVersion();
  }

  static Report.Entry entry(Report report, String id) {
    return report.entries().stream().filter(entry -> entry.id().equals(id)).findAny().orElseThrow();
  }
}
