package dev.rtb.webhook;

import com.google.gson.JsonObject;
import dev.rtb.cluster.Cluster;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import java.util.Locale;
import java.util.Optional;

/** Finds the registration's owner. */
record OwnerLookup(Cluster cluster, Registration.Owner owner) {

  /** Returns a reference to the owner; empty if it is absent or being deleted. */
  Optional<V1OwnerReference> find() {
    return cluster
        .api(JsonObject.class, owner.apiVersion(), plural())
        .get(owner.name())
        .map(object -> object.getAsJsonObject("metadata"))
        .filter(metadata -> !metadata.has("deletionTimestamp"))
        .map(
            metadata ->
                new V1OwnerReference()
                    .apiVersion(owner.apiVersion())
                    .kind(owner.kind())
                    .name(owner.name())
                    .uid(metadata.get("uid").getAsString()));
  }

  boolean matches(V1OwnerReference reference) {
    return owner.kind().equals(reference.getKind()) && owner.name().equals(reference.getName());
  }

  private String plural() {
    String kind = owner.kind().toLowerCase(Locale.ROOT);
    return kind.endsWith("s") ? kind + "es" : kind.replaceFirst("(?<=[^aeiou])y$", "ie") + "s";
  }
}
