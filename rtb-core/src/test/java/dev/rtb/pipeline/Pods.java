package dev.rtb.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import jakarta.json.Json;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.io.StringReader;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the pipeline's tests share. JSON is written with single quotes. */
final class Pods {
  static final String APP = "{'spec':{'containers':[{'name':'app','image':'app:1'}]}}";

  private Pods() {}

  record Feature(String feature, int order, Function<Settings, PodMutation> reader)
      implements PodMutator {
    @Override
    public PodMutation configure(Settings settings) {
      return reader.apply(settings);
    }
  }

  static PodMutator feature(String name, PodMutation mutation) {
    return new Feature(name, 0, settings -> mutation);
  }

  static Pipeline.Builder builder(String config, PodMutator... mutators) {
    Pipeline.Builder builder = Pipeline.builder(ConfigSource.text("config.yaml", config));
    Arrays.stream(mutators).forEach(builder::mutator);
    return builder;
  }

  /** A pipeline with these features on everywhere, and no marker. */
  static Pipeline allOn(PodMutator... mutators) {
    String sections =
        Arrays.stream(mutators).map(m -> m.feature() + ": {}").collect(Collectors.joining(", "));
    return builder(
            "{features: {%s}, namespaces: {'*': [all]}, markers: []}".formatted(sections), mutators)
        .build();
  }

  static Outcome edit(String pod, PodMutation mutation) {
    return create(allOn(feature("f", mutation)), pod);
  }

  static Outcome create(Pipeline pipeline, String pod) {
    return checked(pod, pipeline.apply(review("CREATE", "", pod, "null"), ClusterView.offline()));
  }

  static Outcome update(Pipeline pipeline, String subResource, String oldPod, String pod) {
    return checked(
        pod, pipeline.apply(review("UPDATE", subResource, pod, oldPod), ClusterView.offline()));
  }

  static PodRequest review(String operation, String subResource, String pod, String oldPod) {
    return PodRequest.ofReview(bytes(reviewJson(operation, subResource, pod, oldPod)));
  }

  static String reviewJson(String operation, String subResource, String pod, String oldPod) {
    return """
        {'kind':'AdmissionReview','apiVersion':'admission.k8s.io/v1','request':{'uid':'u1',
         'kind':{'group':'','version':'v1','kind':'Pod'},'namespace':'team-a','operation':'%s',
         'subResource':'%s','object':%s,'oldObject':%s}}"""
        .formatted(operation, subResource, pod, oldPod);
  }

  /** The invariant of every test: an independent library applies the patch, and gets the Pod. */
  static Outcome checked(String pod, Outcome outcome) {
    JsonObject patched = Json.createPatch(patch(outcome)).apply(json(pod).asJsonObject());
    assertThat((Object) patched).isEqualTo(pod(outcome));
    assertThat(patch(outcome).isEmpty()).isEqualTo(!outcome.changed());
    return outcome;
  }

  static JsonArray patch(Outcome outcome) {
    return parse(new String(outcome.patch(), UTF_8)).asJsonArray();
  }

  static JsonObject pod(Outcome outcome) {
    return parse(new String(outcome.pod(), UTF_8)).asJsonObject();
  }

  static void assertPatch(Outcome outcome, String expected) {
    assertThat(outcome.failures()).isEmpty();
    assertThat((Object) patch(outcome)).isEqualTo(json(expected));
  }

  static void assertAt(Outcome outcome, String pointer, String expected) {
    assertThat(pod(outcome).getValue(pointer)).isEqualTo(json(expected));
  }

  static JsonValue json(String singleQuoted) {
    return parse(singleQuoted.replace('\'', '"'));
  }

  static byte[] bytes(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  private static JsonValue parse(String json) {
    return Json.createReader(new StringReader(json)).readValue();
  }
}
