package dev.rtb.samples.bootstrapper.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import dev.rtb.samples.bootstrapper.document.Documents;
import dev.rtb.samples.bootstrapper.document.InputException;
import dev.rtb.samples.bootstrapper.document.JsonWriter;
import dev.rtb.samples.bootstrapper.document.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What a pipeline would make of some manifests. */
public final class Preview {
  /** A Pod or a Pod template, before and after. */
  record Workload(String title, String place, Value before, Value after, Outcome outcome) {}

  private final List<Value> objects = new ArrayList<>();
  private final List<Workload> workloads = new ArrayList<>();
  private final Map<String, ClusterView.Namespace> namespaces = new HashMap<>();
  private final Pipeline pipeline;
  private final String defaultNamespace;
  private final Consumer<String> warnings;

  private Preview(Pipeline pipeline, String defaultNamespace, Consumer<String> warnings) {
    this.pipeline = pipeline;
    this.defaultNamespace = defaultNamespace;
    this.warnings = warnings;
  }

  /** Mutates every workload. A Namespace counts wherever in the input it stands. */
  public static Preview of(
      Pipeline pipeline, List<Manifest> input, String defaultNamespace, Consumer<String> warnings) {
    var preview = new Preview(pipeline, defaultNamespace, warnings);
    input.stream().filter(Manifest::isNamespace).forEach(preview::addNamespace);
    for (Manifest manifest : input) {
      manifest
          .nearMiss()
          .map(type -> ": left as it is: its type is unknown; did you mean " + type + "?")
          .ifPresent(text -> warnings.accept(manifest.place() + text));
      preview.objects.add(
          manifest.podPath().map(path -> preview.mutate(manifest, path)).orElse(manifest.value()));
    }
    return preview;
  }

  /** Tells whether a mutator failed on some workload. */
  public boolean failed() {
    return workloads.stream().anyMatch(workload -> !workload.outcome().failures().isEmpty());
  }

  List<Value> objects() {
    return objects;
  }

  List<Workload> workloads() {
    return workloads;
  }

  private void addNamespace(Manifest manifest) {
    warnOfUnquoted(manifest, manifest.value());
    Value metadata = manifest.value().get("metadata");
    namespaces.put(
        manifest.name(),
        namespace(manifest.name(), metadata.get("labels"), metadata.get("annotations")));
  }

  private ClusterView.Namespace lookUp(String name) {
    return namespaces.computeIfAbsent(
        name, n -> namespace(n, Value.Literal.ABSENT, Value.Literal.ABSENT));
  }

  private Value mutate(Manifest manifest, List<String> path) {
    String namespace = manifest.namespaceOr(defaultNamespace);
    String title = manifest.kind() + " " + namespace + "/" + manifest.name();
    Consumer<String> warn = text -> warnings.accept(manifest.place() + " " + title + ": " + text);
    Value before = manifest.value().at(path);
    if (!(before instanceof Value.Mapping)) {
      warn.accept("left as it is: it has no Pod template at " + String.join(".", path));
      return manifest.value();
    }
    warnOfUnquoted(manifest, before);
    Outcome outcome = pipeline.apply(request(manifest, namespace, before), this::lookUp);
    outcome.warnings().forEach(warn);
    outcome.skipped().ifPresent(why -> warn.accept("left as it is: " + why));
    Value after =
        outcome.changed()
            ? Documents.read(manifest.file(), outcome.pod()).values().get(0).spelledAs(before)
            : before;
    workloads.add(new Workload(title, manifest.place(), before, after, outcome));
    return manifest.value().with(path, after);
  }

  private static PodRequest request(Manifest manifest, String namespace, Value pod) {
    try {
      return PodRequest.ofNewPod(namespace, JsonWriter.write(pod).getBytes(UTF_8));
    } catch (IllegalArgumentException e) {
      throw new InputException(manifest.file(), pod.line(), "not a Pod: " + e.getMessage());
    }
  }

  /** The usual slip when opting in: {@code true} with no quotes. */
  private void warnOfUnquoted(Manifest manifest, Value owner) {
    for (String field : List.of("labels", "annotations")) {
      for (Map.Entry<String, Value> entry : owner.get("metadata").get(field).members().entrySet()) {
        if (!(entry.getValue() instanceof Value.Text) && !entry.getValue().isNull()) {
          warnings.accept(
              "%s:%d: the API server will refuse %s.%s, which is not a text; put it in quotes"
                  .formatted(manifest.file(), entry.getValue().line(), field, entry.getKey()));
        }
      }
    }
  }

  private static ClusterView.Namespace namespace(String name, Value labels, Value annotations) {
    Map<String, String> allLabels = texts(labels);
    allLabels.put("kubernetes.io/metadata.name", name);
    return new ClusterView.Namespace(allLabels, texts(annotations));
  }

  private static Map<String, String> texts(Value map) {
    Map<String, String> texts = new HashMap<>();
    map.members().keySet().forEach(key -> texts.put(key, map.textOf(key)));
    return texts;
  }
}
