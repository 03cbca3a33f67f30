package dev.rtb.samples.bootstrapper.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.ToNumberPolicy;
import dev.rtb.api.PodEditor;
import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import jakarta.json.JsonObject;
import java.util.List;
import java.util.function.Consumer;

/**
 * A mutator whose edits are the input's lines, each a verb, a word and a value. The patch of the
 * whole must be right, and the last edit must change nothing when it is made again.
 */
final class EditorTarget implements Consumer<byte[]>, PodMutator {
  private static final Gson GSON =
      new GsonBuilder().setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();
  private static final String POD =
      """
      {"metadata": {"name": "a", "labels": {"a/b": "c"}}, "spec": {"unknown": [1.50, {"a": null}],
       "initContainers": [{"name": "init", "image": "i"}], "volumes": [{"name": "v", "emptyDir": {}}],
       "containers": [{"name": "a", "image": "a", "env": [{"name": "A", "value": "1"}, {"name": "B"}],
                       "volumeMounts": [{"name": "v", "mountPath": "/v"}], "args": ["x", "y", "x"]},
                      {"name": "b", "image": "b"}]}}""";

  private final JsonObject original = Oracle.read(POD.getBytes(UTF_8)).orElseThrow().asJsonObject();
  private final Pipeline pipeline =
      Pipeline.builder(
              ConfigSource.text(
                  "config.yaml", "{features: {script: {}}, namespaces: {a: [all]}, markers: []}"))
          .mutator(this)
          .build();
  private List<String> script = List.of();

  @Override
  public String feature() {
    return "script";
  }

  @Override
  public PodMutation configure(Settings settings) {
    return pod -> script.forEach(line -> edit(pod, line));
  }

  @Override
  public void accept(byte[] input) {
    List<String> lines = new String(input, UTF_8).lines().toList();
    Outcome outcome = run(lines, original);
    JsonObject after = Oracle.patched(original, outcome);
    // Removing a list's element moves the next into its place.
    if (outcome.changed() && !lines.get(lines.size() - 1).startsWith("remove")) {
      Outcome second = run(lines.subList(lines.size() - 1, lines.size()), after);
      Oracle.require(!second.changed(), "the same edit changes the Pod again", second);
    }
  }

  private Outcome run(List<String> lines, JsonObject pod) {
    script = lines;
    Outcome outcome =
        pipeline.apply(PodRequest.ofNewPod("a", Oracle.bytes(pod)), ClusterView.offline());
    Oracle.requireNoCrash(outcome);
    return outcome;
  }

  private static void edit(PodEditor pod, String line) {
    List<String> words = Splitter.on(' ').limit(3).splitToList(line + "  ");
    String word = words.get(1);
    String text = words.get(2).strip();
    switch (words.get(0)) {
      case "get" -> pod.get(word);
      case "set" -> pod.set(word, value(text));
      case "remove" -> pod.remove(word);
      case "label" -> pod.setLabel(word, text);
      case "annotation" -> pod.setAnnotation(word, text);
      case "secret" -> pod.addPullSecret(word);
      case "volume" -> pod.addVolume(value(text));
      case "sidecar" -> pod.addSidecar(value(text));
      case "image" -> pod.containers().forEach(each -> each.setImage(word));
      case "env" -> pod.containers().forEach(each -> each.setEnv(word, text));
      case "mount" -> pod.containers().forEach(each -> each.addMount(word, text, true));
      case "each" -> pod.containers().forEach(each -> each.set(word, value(text)));
      default -> pod.warn(line);
    }
  }

  private static Object value(String text) {
    try {
      Object value = GSON.fromJson(text, Object.class);
      return value == null ? text : value;
    } catch (JsonParseException notJson) {
      return text;
    }
  }
}
