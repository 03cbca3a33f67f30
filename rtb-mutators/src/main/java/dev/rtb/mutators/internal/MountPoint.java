package dev.rtb.mutators.internal;

import dev.rtb.api.ContainerEditor;
import dev.rtb.api.PodEditor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A directory to mount on, and what, other than a mount at that very path, stands in its way. */
final class MountPoint {
  private final String directory;
  private final String lastSegment;

  MountPoint(String path) {
    directory = clean(path);
    lastSegment = directory.substring(directory.lastIndexOf('/') + 1);
  }

  /** Describes what would make a mount here break the container; null if nothing does. */
  @Nullable String obstacle(PodEditor pod, ContainerEditor container) {
    // The API server refuses a mount at the path of a block device.
    if (container.get("/volumeDevices").orElse(null) instanceof List<?> devices) {
      for (Object device : devices) {
        if (device instanceof Map<?, ?> fields
            && fields.get("devicePath") instanceof String path
            && clean(path).equals(directory)) {
          return "has a block device at " + path;
        }
      }
    }
    // Inside a projected volume the kubelet prepares a directory for each nested mount. A file
    // cannot be mounted on one, so the container would never start.
    if (container.get("/volumeMounts").orElse(null) instanceof List<?> mounts) {
      for (Object mount : mounts) {
        if (mount instanceof Map<?, ?> fields
            && fields.get("mountPath") instanceof String path
            && path.contains(lastSegment)
            && clean(path).startsWith(directory + "/")
            && mayBeFile(pod, fields)) {
          return "mounts a single file at " + path;
        }
      }
    }
    return null;
  }

  private static boolean mayBeFile(PodEditor pod, Map<?, ?> mount) {
    if (isSet(mount.get("subPath")) || isSet(mount.get("subPathExpr"))) {
      return true;
    }
    int index = pod.volumeNames().indexOf(String.valueOf(mount.get("name")));
    return index >= 0
        && pod.get("/spec/volumes/" + index + "/hostPath").orElse(null) instanceof Map<?, ?> host
        && !String.valueOf(host.get("type")).startsWith("Directory");
  }

  private static boolean isSet(@Nullable Object value) {
    return value instanceof String text && !text.isEmpty();
  }

  private static String clean(String path) {
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : path.split("/", -1)) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.add(segment);
      }
    }
    return "/" + String.join("/", segments);
  }
}
