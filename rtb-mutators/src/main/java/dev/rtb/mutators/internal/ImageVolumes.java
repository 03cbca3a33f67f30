package dev.rtb.mutators.internal;

import dev.rtb.api.PodEditor;
import java.util.ArrayList;
import java.util.List;

/** Finds the volumes that are pulled from a registry. */
final class ImageVolumes {
  record ImageVolume(String name, String pointer, String image) {}

  private ImageVolumes() {}

  static List<ImageVolume> of(PodEditor pod) {
    List<String> names = pod.volumeNames();
    List<ImageVolume> found = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String pointer = "/spec/volumes/" + i + "/image/reference";
      if (pod.get(pointer).orElse(null) instanceof String image) {
        found.add(new ImageVolume(names.get(i), pointer, image));
      }
    }
    return found;
  }
}
