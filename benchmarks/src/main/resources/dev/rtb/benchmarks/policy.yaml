# The four mutations in CEL. It runs inside the API server, so it pays for no network call.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: benchmark
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: policy
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: init
      expression: object.spec.?initContainers.orValue([])
    - name: all
      expression: variables.init + object.spec.containers
    - name: paths
      expression: >-
        variables.init.transformList(i, c, "/spec/initContainers/" + string(i))
        + object.spec.containers.transformList(i, c, "/spec/containers/" + string(i))
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.all.transformList(i, c, c.image.startsWith("docker.io/"),
            JSONPatch{op: "replace", path: variables.paths[i] + "/image",
              value: c.image.replace("docker.io", "mirror.example/hub", 1)})
          + variables.all.transformList(i, c, c.image.startsWith("europe-docker.pkg.dev/"),
            JSONPatch{op: "replace", path: variables.paths[i] + "/image",
              value: c.image.replace("europe-docker.pkg.dev", "mirror.example/europe", 1)})
          + variables.all.transformList(i, c, !has(c.env),
            JSONPatch{op: "add", path: variables.paths[i] + "/env", value: []})
          + variables.all.transformList(i, c, !has(c.env) || c.env.all(e, e.name != "KYMA_FIPS_MODE_ENABLED"),
            JSONPatch{op: "add", path: variables.paths[i] + "/env/-",
              value: {"name": "KYMA_FIPS_MODE_ENABLED", "value": "true"}})
          + variables.all.transformList(i, c, !has(c.volumeMounts),
            JSONPatch{op: "add", path: variables.paths[i] + "/volumeMounts", value: []})
          + variables.all.transformList(i, c,
            !has(c.volumeMounts) || c.volumeMounts.all(m, m.mountPath != "/etc/ssl/certs"),
            JSONPatch{op: "add", path: variables.paths[i] + "/volumeMounts/-",
              value: Object.spec.containers.volumeMounts{
                name: "rt-bootstrapper-certs", mountPath: "/etc/ssl/certs", readOnly: true}})
          + (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}])
          + (object.spec.?volumes.orValue([]).exists(v, v.name == "rt-bootstrapper-certs") ? [] : [
            JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{
              name: "rt-bootstrapper-certs",
              projected: Object.spec.volumes.projected{sources: [Object.spec.volumes.projected.sources{
                clusterTrustBundle: Object.spec.volumes.projected.sources.clusterTrustBundle{
                  name: "landscape-ca", path: "ca.pem"}}]}}}])
          + (has(object.spec.imagePullSecrets) ? [] : [JSONPatch{op: "add", path: "/spec/imagePullSecrets", value: []}])
          + (object.spec.?imagePullSecrets.orValue([]).exists(s, s.name == "registry-credentials") ? [] : [
            JSONPatch{op: "add", path: "/spec/imagePullSecrets/-", value: {"name": "registry-credentials"}}])
          + (has(object.metadata.annotations) ? [] : [JSONPatch{op: "add", path: "/metadata/annotations", value: {}}])
          + [JSONPatch{op: "add", path: "/metadata/annotations/rt-bootstrapper.kyma-project.io~1defaulted", value: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: benchmark
spec:
  policyName: benchmark
