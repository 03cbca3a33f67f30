package dev.rtb.controllers.internal;

import com.google.gson.JsonObject;
import dev.rtb.cluster.Api;
import dev.rtb.cluster.Cluster;

/** The two kinds that the {@link Writer} handles. */
public enum Kind {
  SECRET("Secret", "secrets"),
  CONFIG_MAP("ConfigMap", "configmaps");

  private final String title;
  private final String plural;

  Kind(String title, String plural) {
    this.title = title;
    this.plural = plural;
  }

  /** Returns the API that informers take. */
  public Api<Cached> cached(Cluster cluster) {
    return cluster.api(Cached.class, "v1", plural);
  }

  Api<JsonObject> raw(Cluster cluster) {
    return cluster.api(JsonObject.class, "v1", plural);
  }

  /** Returns the name that Kubernetes uses, such as {@code ConfigMap}. */
  @Override
  public String toString() {
    return title;
  }
}
