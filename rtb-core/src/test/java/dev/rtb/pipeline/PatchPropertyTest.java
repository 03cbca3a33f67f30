package dev.rtb.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Generated Pods and edits, judged by an independent JSON Patch library. */
class PatchPropertyTest {
  private static final int CASES = 500;
  private static final Gson COMPACT = new GsonBuilder().serializeNulls().create();
  private static final Gson PRETTY =
      new GsonBuilder().serializeNulls().setPrettyPrinting().create();
  private static final List<String> TEXTS =
      List.of("", "a", "a/b", "~0", "~1/", "é😀", "\"\\\n", "<&>", "-", "0", "name");

  private Random random;

  @Test
  void verbsGiveATruePatchAreIdempotentAndKeepUnknownFields() {
    for (int seed = 0; seed < CASES; seed++) {
      random = new Random(seed);
      String pod = write(pod());
      PodMutator[] features =
          IntStream.range(0, 1 + random.nextInt(6))
              .mapToObj(i -> Pods.feature("f" + i, verb()))
              .toArray(PodMutator[]::new);
      Pipeline pipeline = Pods.allOn(features);

      Outcome first = apply(pipeline, pod, seed);
      assertThat(first.failures()).as("seed %d", seed).isEmpty();
      assertThat(new String(first.patch(), UTF_8)).as("seed %d", seed).doesNotContain("unknown");
      assertThat(unknownFields(Pods.pod(first)))
          .as("seed %d", seed)
          .isEqualTo(unknownFields(parse(pod)));

      // A sidecar that a later feature adds is new to the earlier ones, as a later webhook's is.
      Outcome settled = apply(pipeline, new String(first.pod(), UTF_8), seed);
      boolean addedSidecar = new String(first.patch(), UTF_8).contains("restartPolicy");
      Outcome again =
          addedSidecar ? apply(pipeline, new String(settled.pod(), UTF_8), seed) : settled;
      assertThat(new String(again.patch(), UTF_8)).as("seed %d", seed).isEqualTo("[]");
    }
  }

  @Test
  void replacingAnyValueWithAnyOtherGivesATruePatch() {
    for (int seed = 0; seed < CASES; seed++) {
      random = new Random(seed);
      Map<String, Object> pod = pod();
      List<Object> before = list(6, i -> value(3));
      pod.put("free", before);
      List<Object> after = new ArrayList<>(before);
      Collections.shuffle(after.subList(0, random.nextInt(after.size() + 1)), random);
      after.removeIf(element -> random.nextInt(4) == 0);
      after.add(random.nextInt(after.size() + 1), value(3));

      Outcome outcome =
          apply(Pods.allOn(Pods.feature("f", p -> p.set("/free", after))), write(pod), seed);

      assertThat(Pods.pod(outcome).get("free"))
          .as("seed %d", seed)
          .isEqualTo(parse(write(Map.of("free", after))).get("free"));
    }
  }

  private static Outcome apply(Pipeline pipeline, String pod, int seed) {
    Outcome outcome =
        pipeline.apply(PodRequest.ofNewPod("n", pod.getBytes(UTF_8)), ClusterView.offline());
    assertThat((Object) Json.createPatch(Pods.patch(outcome)).apply(parse(pod)))
        .as("seed %d", seed)
        .isEqualTo(Pods.pod(outcome));
    return outcome;
  }

  private PodMutation verb() {
    String text = pick(TEXTS);
    String name = "n" + random.nextInt(3);
    return pick(
        List.of(
            pod -> pod.containers().forEach(c -> c.setEnv(name, text)),
            pod -> pod.containers().forEach(c -> c.setImage("mirror/" + c.name())),
            pod -> pod.containers().forEach(c -> c.set("/args/-", text)),
            pod -> pod.containers().forEach(c -> c.remove("/workingDir")),
            pod -> {
              pod.addVolume(Map.of("name", name, "emptyDir", Map.of()));
              pod.containers().forEach(c -> c.addMount(name, "/" + name, true));
            },
            pod -> pod.addPullSecret(name),
            pod -> pod.addSidecar(Map.of("name", name, "image", "side")),
            pod -> pod.setLabel("a.io/" + name, name),
            pod -> pod.setAnnotation("a.io/" + name, text),
            pod -> pod.set("/spec/securityContext/runAsUser", 1000),
            pod -> pod.set("/spec/tolerations/-", Map.of("key", name))));
  }

  private Map<String, Object> pod() {
    Map<String, Object> metadata = object();
    maybe(metadata, "labels", Map.of("a.io/n0", "x"));
    maybe(metadata, "annotations", Map.of("a.io/n1", pick(TEXTS)));
    Map<String, Object> spec = object();
    maybe(spec, "volumes", list(3, i -> named("n" + i)));
    maybe(spec, "imagePullSecrets", list(2, i -> named("n" + i)));
    maybe(spec, "initContainers", list(2, i -> container("init" + i)));
    List<Object> containers = list(3, i -> container("c" + i));
    containers.add(container("main"));
    spec.put("containers", containers);
    Map<String, Object> pod = object();
    maybe(pod, "metadata", metadata);
    pod.put("spec", spec);
    return pod;
  }

  private Map<String, Object> container(String name) {
    Map<String, Object> container = named(name);
    container.put("image", "image");
    maybe(container, "args", list(3, i -> pick(TEXTS)));
    maybe(container, "workingDir", "/w");
    maybe(
        container,
        "env",
        list(
            4,
            i -> {
              Map<String, Object> entry = named("n" + random.nextInt(4));
              if (random.nextBoolean()) {
                maybe(entry, "value", pick(TEXTS));
              } else {
                entry.put("valueFrom", Map.of("fieldRef", Map.of()));
              }
              return entry;
            }));
    return container;
  }

  private Map<String, Object> named(String name) {
    Map<String, Object> object = object();
    object.put("name", name);
    return object;
  }

  private Map<String, Object> object() {
    Map<String, Object> object = new LinkedHashMap<>();
    maybe(object, "unknown", value(3));
    return object;
  }

  private Object value(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 5)) {
      case 0 -> pick(TEXTS);
      case 1 -> random.nextBoolean();
      case 2 -> random.nextLong();
      case 3 -> list(3, i -> value(depth - 1));
      default -> {
        Map<String, Object> map = new LinkedHashMap<>();
        list(3, i -> pick(TEXTS)).forEach(key -> map.put((String) key, value(depth - 1)));
        yield map;
      }
    };
  }

  /** Leaves the field out, makes it null, or sets it. */
  private void maybe(Map<String, Object> object, String field, Object value) {
    int choice = random.nextInt(6);
    if (choice > 1) {
      object.put(field, choice == 2 ? null : value);
    }
  }

  private List<Object> list(int most, IntFunction<Object> element) {
    return new ArrayList<>(IntStream.range(0, random.nextInt(most + 1)).mapToObj(element).toList());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String write(Object value) {
    return (random.nextBoolean() ? COMPACT : PRETTY).toJson(value);
  }

  private static JsonObject parse(String json) {
    return Json.createReader(new StringReader(json)).readObject();
  }

  /** Returns the values of the unknown fields, in document order. */
  private static List<JsonValue> unknownFields(JsonValue value) {
    List<JsonValue> found = new ArrayList<>();
    if (value instanceof JsonObject object) {
      object.forEach(
          (key, member) ->
              found.addAll(key.equals("unknown") ? List.of(member) : unknownFields(member)));
    } else if (value.getValueType() == JsonValue.ValueType.ARRAY) {
      value.asJsonArray().forEach(element -> found.addAll(unknownFields(element)));
    }
    return found;
  }
}
