package dev.rtb.webhook;

/** Objects that someone other than the webhook applies. */
final class Manifests {
  private Manifests() {}

  /** A registration as a chart would install it: two webhooks, no conditions, no bundle. */
  static String registration(String name, int port) {
    return """
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: %s}
    webhooks:
    - name: pods.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      failurePolicy: Fail
      timeoutSeconds: 17
      clientConfig: {url: "https://127.0.0.1:%d/mutate--v1-pod"}
      rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
    - name: idle.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: {service: {namespace: elsewhere, name: idle}, caBundle: Cg==}
    """
        .formatted(name, port);
  }
}
