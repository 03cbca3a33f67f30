package dev.rtb.api;

import java.util.Optional;

/** One container of a Pod. The rules of {@link PodEditor} hold here too. */
public interface ContainerEditor {

  /** Returns the container's name. */
  String name();

  /** Returns the image as written; empty if there is none. */
  String image();

  /** Replaces the image. */
  void setImage(String image);

  /** Tells whether {@code env} has an entry of this name, with a value or a {@code valueFrom}. */
  boolean hasEnv(String name);

  /** Returns a variable's effective literal value; absent if it is unset or has a valueFrom. */
  Optional<String> env(String name);

  /**
   * Makes this the variable's effective value. An existing entry, one with {@code valueFrom} too,
   * is replaced in place; otherwise an entry is appended.
   *
   * @return whether an entry with another value was replaced
   */
  boolean setEnv(String name, String value);

  /** Returns the name of the volume mounted at a path, however either path is spelled. */
  Optional<String> mountAt(String path);

  /**
   * Mounts a volume, unless something is mounted at that path, however it is spelled.
   *
   * @return whether this volume is now mounted there; false means that the path is taken
   */
  boolean addMount(String volume, String path, boolean readOnly);

  /** Returns the value at a JSON Pointer relative to this container, such as {@code /args/0}. */
  Optional<Object> get(String pointer);

  /** As {@link PodEditor#set}, relative to this container. */
  void set(String pointer, Object value);

  /** As {@link PodEditor#remove}, relative to this container. */
  void remove(String pointer);
}
