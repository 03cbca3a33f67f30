package dev.rtb.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A lossless view of one Pod: what is not edited stays exactly as it came, known field or not.
 *
 * <p>Every verb is idempotent. A value may be a {@code String}, {@code Boolean}, {@code Number},
 * {@code Map}, {@code Collection} or a client-java model such as {@code V1Container}. A model's
 * unset lists and maps add nothing, while an empty model, as in {@code emptyDir: {}}, is kept.
 * Values are read back as {@code String}, {@code Boolean}, {@code Long}, {@code BigDecimal} and
 * unmodifiable {@code Map} and {@code List}; JSON {@code null} reads as absent.
 *
 * <p>A verb throws {@link IllegalArgumentException} for a name or value that the API server would
 * refuse. An editor is valid during one call of {@link PodMutation#apply}, on that thread. The
 * framework implements this interface and may add methods to it.
 */
public interface PodEditor {

  /** Returns the name of the Pod's namespace. */
  String namespace();

  /** Returns the namespace's labels. Throws, failing this feature, if they cannot be read. */
  Map<String, String> namespaceLabels();

  /** Returns the namespace's annotations. Throws, failing this feature, if they cannot be read. */
  Map<String, String> namespaceAnnotations();

  /**
   * Tells whether the cluster serves a resource in any version, from cached discovery. Without a
   * cluster, as in a preview, the answer is yes. A no is also logged and counted by the server.
   *
   * @param group the API group, such as {@code certificates.k8s.io}; empty for the core group
   * @param resource the plural name, such as {@code clustertrustbundles}
   */
  boolean clusterServes(String group, String resource);

  /** Returns {@code spec.os.name}, else the OS in the node selector, else {@code linux}. */
  String os();

  /**
   * Returns the init, sidecar and regular containers, in that order. When ephemeral containers are
   * being added, it returns those new entries alone.
   */
  List<ContainerEditor> containers();

  /** Returns the value of one of the Pod's labels. */
  Optional<String> label(String key);

  /** Adds a label, or replaces its value. */
  void setLabel(String key, String value);

  /** Returns the value of one of the Pod's annotations. */
  Optional<String> annotation(String key);

  /** Adds an annotation, or replaces its value. */
  void setAnnotation(String key, String value);

  /** Appends a name to {@code imagePullSecrets}, unless it is there. */
  void addPullSecret(String name);

  /** Returns the names of the volumes; a name's index is its index under {@code /spec/volumes}. */
  List<String> volumeNames();

  /**
   * Appends a volume, unless the Pod has one of that name.
   *
   * @param volume a {@code V1Volume} or a map
   * @return whether the Pod now has this volume, API server defaults aside; false means that a
   *     different volume has the name, and should not be mounted
   */
  boolean addVolume(Object volume);

  /**
   * Appends a sidecar, unless a container of that name exists. It joins the init containers with
   * {@code restartPolicy: Always}, so it starts before the regular containers and does not keep a
   * Job from finishing.
   *
   * @param container a {@code V1Container} or a map
   * @return the editor of the container of that name
   */
  ContainerEditor addSidecar(Object container);

  /** Returns the value at a JSON Pointer, such as {@code /spec/priorityClassName}. */
  Optional<Object> get(String pointer);

  /**
   * Sets the value at a JSON Pointer, creating missing parents. An index replaces that element of a
   * list, and {@code -} appends the value unless the list holds it.
   */
  void set(String pointer, Object value);

  /** Removes the value at a JSON Pointer, if there is one. */
  void remove(String pointer);

  /** Sends a one-line warning to the client, prefixed with the feature's name. */
  void warn(String message);
}
