package dev.rtb.testkit;

import java.util.ArrayList;
import java.util.List;

/** What tells one control plane from another: equal options may share an instance. */
record Options(String name, boolean controllerManager, boolean trustBundles, List<String> flags) {

  /** The API server's flags that do not depend on where it runs. The user's come last and win. */
  List<String> apiServerFlags() {
    var all = new ArrayList<String>();
    all.add("--feature-gates=ImageVolume=true");
    if (trustBundles) {
      all.add("--feature-gates=ClusterTrustBundle=true,ClusterTrustBundleProjection=true");
      all.add("--runtime-config=certificates.k8s.io/v1beta1=true");
    }
    all.addAll(flags);
    return all;
  }
}
