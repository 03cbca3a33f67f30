package dev.rtb.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/**
 * Runs one mutator through the real pipeline, with no cluster. Besides giving the result, every run
 * checks that the mutator does not fail, that a second pass changes nothing, and that fields it
 * does not know survive. It throws {@link AssertionError} otherwise, so any test framework will do.
 *
 * <p>The setters change this tester and return it. It is not thread-safe.
 */
public final class MutatorTester {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_LONG_FOR_INTS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final String UNKNOWN_FIELD = "fieldOfALaterKubernetes";

  private final PodMutator mutator;
  private final Set<String> missingApis = new HashSet<>();
  private String settings = "";
  private String namespace = "default";
  private ClusterView.Namespace metadata = new ClusterView.Namespace(Map.of(), Map.of());
  private @Nullable Throwable thrown;

  private MutatorTester(PodMutator mutator) {
    this.mutator = mutator;
  }

  /** Tests this mutator. */
  public static MutatorTester of(PodMutator mutator) {
    return new MutatorTester(mutator);
  }

  /** Tests the mutator that {@link ServiceLoader} finds for a feature, and so its registration. */
  public static MutatorTester of(String feature) {
    for (PodMutator mutator : ServiceLoader.load(PodMutator.class)) {
      if (feature.equals(mutator.feature())) {
        return of(mutator);
      }
    }
    throw new AssertionError(
        "no mutator provides \"%s\"; name its class in META-INF/services/dev.rtb.api.PodMutator"
            .formatted(feature));
  }

  /** Sets the feature's config section, as YAML or JSON; by default it is empty. */
  public MutatorTester settings(String yaml) {
    settings = yaml;
    return this;
  }

  /** Sets the namespace in which the Pod is created; by default, a bare {@code default}. */
  public MutatorTester namespace(
      String name, Map<String, String> labels, Map<String, String> annotations) {
    namespace = name;
    metadata = new ClusterView.Namespace(labels, annotations);
    return this;
  }

  /** Makes the cluster lack a resource; by default it serves all. */
  public MutatorTester withoutApi(String group, String resource) {
    missingApis.add(group + "/" + resource);
    return this;
  }

  /**
   * Creates a Pod with the feature on.
   *
   * @param pod the Pod as YAML or JSON; only {@code spec.containers} is required
   * @throws dev.rtb.pipeline.ConfigException if the mutator rejects its settings
   */
  public Result mutate(String pod) {
    Pipeline pipeline = pipeline();
    JsonNode given =
        JSON.valueToTree(new Yaml(new SafeConstructor(new LoaderOptions())).<Object>load(pod));
    Outcome first = run(pipeline, given);
    JsonNode mutated = parse(first.pod());

    Outcome second = run(pipeline, mutated);
    if (second.changed()) {
      throw new AssertionError(
          "%s is not idempotent: a second pass gives the patch %s"
              .formatted(mutator.feature(), new String(second.patch(), UTF_8)));
    }
    requireLossless(pipeline, given.deepCopy());
    return new Result(first, mutated);
  }

  private void requireLossless(Pipeline pipeline, JsonNode pod) {
    Map<String, ObjectNode> marked = parts(pod);
    marked.values().forEach(part -> part.put(UNKNOWN_FIELD, true));
    parts(parse(run(pipeline, pod).pod()))
        .forEach(
            (name, part) -> {
              if (marked.containsKey(name) && !part.has(UNKNOWN_FIELD)) {
                throw new AssertionError(
                    "%s drops unknown fields of %s; set single fields, not the whole object"
                        .formatted(mutator.feature(), name));
              }
            });
  }

  private static Map<String, ObjectNode> parts(JsonNode pod) {
    Map<String, ObjectNode> parts = new LinkedHashMap<>();
    for (String field : List.of("metadata", "spec")) {
      if (pod.get(field) instanceof ObjectNode part) {
        parts.put(field, part);
      }
    }
    for (String list : List.of("initContainers", "containers", "volumes")) {
      for (JsonNode element : pod.path("spec").path(list)) {
        if (element instanceof ObjectNode part) {
          parts.put("spec." + list + "[" + part.path("name").asText() + "]", part);
        }
      }
    }
    return parts;
  }

  private Outcome run(Pipeline pipeline, JsonNode pod) {
    thrown = null;
    Outcome outcome =
        pipeline.apply(PodRequest.ofNewPod(namespace, pod.toString().getBytes(UTF_8)), new View());
    if (outcome.skipped().isPresent()) {
      throw new AssertionError("the Pod reaches no mutator: " + outcome.skipped().get());
    }
    if (!outcome.failures().isEmpty()) {
      Object reason = thrown != null ? thrown : outcome.failures().get(mutator.feature());
      throw new AssertionError(mutator.feature() + " failed: " + reason, thrown);
    }
    return outcome;
  }

  private Pipeline pipeline() {
    String config =
        "features:\n  %s:\n%snamespaces: {\"*\": [all]}\nmarkers: []\n"
            .formatted(mutator.feature(), settings.indent(4));
    return Pipeline.builder(ConfigSource.text("settings", config))
        // A loader that sees no mutator, so that this one runs alone.
        .classLoader(ClassLoader.getPlatformClassLoader())
        .mutator(new Watched())
        .build();
  }

  private static JsonNode parse(byte[] json) {
    try {
      return JSON.readTree(new String(json, UTF_8));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Keeps what the mutator throws, which the pipeline would only log. */
  private final class Watched implements PodMutator {
    @Override
    public String feature() {
      return mutator.feature();
    }

    @Override
    public PodMutation configure(Settings section) {
      PodMutation mutation = mutator.configure(section);
      return pod -> {
        try {
          mutation.apply(pod);
        } catch (RuntimeException | Error e) {
          thrown = e;
          throw e;
        }
      };
    }
  }

  private final class View implements ClusterView {
    @Override
    public ClusterView.Namespace namespace(String name) {
      return metadata;
    }

    @Override
    public boolean serves(String group, String resource) {
      return !missingApis.contains(group + "/" + resource);
    }
  }

  /** A mutated Pod. It has no marker annotation. */
  public static final class Result {
    private final Outcome outcome;
    private final JsonNode pod;

    private Result(Outcome outcome, JsonNode pod) {
      this.outcome = outcome;
      this.pod = pod;
    }

    /** Returns the value at a JSON Pointer, typed as the editor gives it; null if there is none. */
    public @Nullable Object get(String pointer) {
      JsonNode value = pod.at(pointer);
      return value.isMissingNode() ? null : JSON.convertValue(value, Object.class);
    }

    /** Returns the literal variables of the container of this name, in order. */
    public Map<String, String> env(String container) {
      Map<String, ObjectNode> parts = parts(pod);
      JsonNode found =
          parts.getOrDefault(
              "spec.containers[" + container + "]",
              parts.get("spec.initContainers[" + container + "]"));
      if (found == null) {
        throw new AssertionError("the Pod has no container named " + container);
      }
      Map<String, String> env = new LinkedHashMap<>();
      for (JsonNode entry : found.path("env")) {
        if (!entry.hasNonNull("valueFrom")) {
          env.put(entry.path("name").asText(), entry.path("value").asText());
        }
      }
      return env;
    }

    /** Tells whether the mutator changed the Pod. */
    public boolean changed() {
      return outcome.changed();
    }

    /** Returns the warnings that the client would see. */
    public List<String> warnings() {
      return outcome.warnings();
    }

    /** Returns the JSON Patch that the API server would get. */
    public String patch() {
      return new String(outcome.patch(), UTF_8);
    }

    /** Returns the whole Pod as JSON. */
    public String json() {
      return pod.toPrettyString();
    }
  }
}
