package dev.rtb.samples.etcd;

import com.google.gson.JsonObject;
import dev.rtb.cluster.Api;
import dev.rtb.cluster.Cluster;
import dev.rtb.copier.Copier;
import dev.rtb.copier.Delivery;
import dev.rtb.manager.Component;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1Secret;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mounts the copies in a Deployment while they exist. It needs get and update on it. */
final class AgentDeployment implements Component {
  private static final Logger log = LoggerFactory.getLogger(AgentDeployment.class);
  private static final int RECHECK_SECONDS = 10;

  private final String namespace;
  private final String deployment;
  private final Mounts mounts;
  private final Copier copier;
  private final Semaphore copiesChanged;
  private volatile boolean missing;

  AgentDeployment(
      String namespace, String deployment, Mounts mounts, Copier copier, Semaphore copiesChanged) {
    this.namespace = namespace;
    this.deployment = deployment;
    this.mounts = mounts;
    this.copier = copier;
    this.copiesChanged = copiesChanged;
  }

  @Override
  public boolean leaderOnly() {
    return true;
  }

  @Override
  public void start(Context context) {
    String absent = "Deployment " + namespace + "/" + deployment + " does not exist";
    context.warning("deployment", () -> missing ? Optional.of(absent) : Optional.empty());
    context.every(
        "mounts",
        Duration.ofSeconds(1),
        () -> {
          Delivery delivery = copier.status().targets().get(namespace);
          if (delivery != null) {
            align(context.cluster(), delivery);
            if (copiesChanged.tryAcquire(RECHECK_SECONDS, TimeUnit.SECONDS)) {
              copiesChanged.drainPermits();
            }
          }
        });
  }

  private void align(Cluster cluster, Delivery delivery) {
    // A copy that is being restored, or that could not be updated, is no reason for a rollout.
    boolean present =
        switch (delivery.state()) {
          case PRESENT -> true;
          case FAILED, WAITING -> copiesExist(cluster);
          default -> false;
        };
    // Raw JSON, as a model would drop the fields that it does not know.
    Api<JsonObject> deployments =
        cluster.api(JsonObject.class, "apps/v1", "deployments").in(namespace);
    JsonObject stored = deployments.get(deployment).orElse(null);
    missing = stored == null;
    if (stored == null) {
      return;
    }
    JsonObject edited = stored.deepCopy();
    mounts.set(
        edited.getAsJsonObject("spec").getAsJsonObject("template").getAsJsonObject("spec"),
        present);
    if (!edited.equals(stored)) {
      deployments.replace(edited);
      log.info(
          "Deployment {}/{} {} the etcd credentials",
          namespace,
          deployment,
          present ? "now mounts" : "no longer mounts");
    }
  }

  private boolean copiesExist(Cluster cluster) {
    return cluster.api(V1ConfigMap.class).in(namespace).get(mounts.configMap()).isPresent()
        && cluster.api(V1Secret.class).in(namespace).get(mounts.secret()).isPresent();
  }
}
