package dev.rtb.mutators.internal;

import dev.rtb.api.ContainerEditor;
import dev.rtb.api.PodEditor;
import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Mounts the landscape's CA certificates in every container. */
public final class AddTrustBundle implements PodMutator {

  @Override
  public String feature() {
    return "add-cluster-trust-bundle";
  }

  @Override
  public int order() {
    return Order.AFTER_REWRITE;
  }

  @Override
  public PodMutation configure(Settings settings) {
    String file = Syntax.FILE_IN_VOLUME.optional(settings, "certWritePath", "ca.pem");
    String path = Syntax.MOUNT_PATH.optional(settings, "volumeMountPath", "/etc/ssl/certs");
    String name = Syntax.VOLUME_NAME.optional(settings, "volumeName", "rt-bootstrapper-certs");
    BundleSource source = BundleSource.read(settings, file);
    Map<String, Object> volume = new LinkedHashMap<>();
    volume.put("name", name);
    volume.put("projected", Map.of("sources", List.of(source.projection())));
    return new Mount(name, volume, path, new MountPoint(path), source.needsBundleApi());
  }

  private record Mount(
      String name, Map<String, Object> volume, String path, MountPoint point, boolean needsApi)
      implements PodMutation {

    @Override
    public void apply(PodEditor pod) {
      if (pod.os().equalsIgnoreCase("windows")) {
        pod.warn("not mounted: this is a Windows Pod");
        return;
      }
      // Such a cluster admits the Pod with an empty projection, which would hide the system's CAs.
      if (needsApi && !pod.clusterServes("certificates.k8s.io", "clustertrustbundles")) {
        pod.warn(
            "not mounted: the cluster does not serve ClusterTrustBundles; enable that API, or"
                + " configure configMap and key");
        return;
      }
      boolean mounted = false;
      List<ContainerEditor> lacking = new ArrayList<>();
      for (ContainerEditor container : pod.containers()) {
        String occupant = container.mountAt(path).orElse(null);
        if (name.equals(occupant)) {
          mounted = true;
          continue;
        }
        String obstacle =
            occupant == null
                ? point.obstacle(pod, container)
                : "already mounts volume \"" + occupant + "\" at " + path;
        if (obstacle == null) {
          lacking.add(container);
        } else {
          pod.warn("not mounted in container \"" + container.name() + "\", which " + obstacle);
        }
      }
      if (!mounted && lacking.isEmpty()) {
        return;
      }
      if (!pod.addVolume(volume)) {
        pod.warn("not mounted: the Pod has a different volume named \"" + name + "\"");
        return;
      }
      for (ContainerEditor container : lacking) {
        container.addMount(name, path, /* readOnly= */ true);
      }
    }
  }
}
