package dev.rtb.benchmarks.peer;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.javaoperatorsdk.webhook.admission.AdmissionController;
import io.javaoperatorsdk.webhook.admission.Operation;
import java.io.IOException;
import java.util.Map;

/** The four mutations on josdk-webhooks: a typed mutator behind a JSON-bound endpoint. */
public final class JosdkWebhook {
  private static final Map<String, String> REGISTRIES =
      Map.of("docker.io", "mirror.example/hub", "europe-docker.pkg.dev", "mirror.example/europe");
  private static final String FIPS = "KYMA_FIPS_MODE_ENABLED";
  private static final String VOLUME = "rt-bootstrapper-certs";
  private static final String MOUNT_PATH = "/etc/ssl/certs";

  private final ObjectMapper json = new ObjectMapper();
  private final AdmissionController<Pod> controller =
      new AdmissionController<>(JosdkWebhook::mutate);

  /** Answers an AdmissionReview. */
  public byte[] answer(byte[] review) throws IOException {
    return json.writeValueAsBytes(controller.handle(json.readValue(review, AdmissionReview.class)));
  }

  private static Pod mutate(Pod pod, Operation operation) {
    PodSpec spec = pod.getSpec();
    spec.getInitContainers().forEach(JosdkWebhook::adapt);
    spec.getContainers().forEach(JosdkWebhook::adapt);
    var secret = new LocalObjectReference("registry-credentials");
    if (!spec.getImagePullSecrets().contains(secret)) {
      spec.getImagePullSecrets().add(secret);
    }
    if (spec.getVolumes().stream().noneMatch(volume -> volume.getName().equals(VOLUME))) {
      spec.getVolumes()
          .add(
              new VolumeBuilder()
                  .withName(VOLUME)
                  .withNewProjected()
                  .addNewSource()
                  .withNewClusterTrustBundle()
                  .withName("landscape-ca")
                  .withPath("ca.pem")
                  .endClusterTrustBundle()
                  .endSource()
                  .endProjected()
                  .build());
    }
    pod.getMetadata().getAnnotations().put("rt-bootstrapper.kyma-project.io/defaulted", "true");
    return pod;
  }

  private static void adapt(Container container) {
    String image = container.getImage();
    int slash = image.indexOf('/');
    String mirror = slash < 0 ? null : REGISTRIES.get(image.substring(0, slash));
    if (mirror != null) {
      container.setImage(mirror + image.substring(slash));
    }
    container.getEnv().removeIf(variable -> variable.getName().equals(FIPS));
    container.getEnv().add(new EnvVar(FIPS, "true", null));
    if (container.getVolumeMounts().stream().noneMatch(m -> m.getMountPath().equals(MOUNT_PATH))) {
      container
          .getVolumeMounts()
          .add(
              new VolumeMountBuilder()
                  .withName(VOLUME)
                  .withMountPath(MOUNT_PATH)
                  .withReadOnly(true)
                  .build());
    }
  }
}
