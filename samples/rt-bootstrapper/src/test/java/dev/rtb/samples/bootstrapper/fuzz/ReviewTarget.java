package dev.rtb.samples.bootstrapper.fuzz;

import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import jakarta.json.JsonObject;
import java.util.function.Consumer;

/** An AdmissionReview through every built-in: refused cleanly, or patched rightly and once. */
final class ReviewTarget implements Consumer<byte[]> {
  private static final String CONFIG =
      """
      features:
        alter-img-registry: {overrides: {docker.io: m.example/hub}}
        add-img-pull-secret: {name: pull}
        set-fips-mode: {}
        add-cluster-trust-bundle: {name: ca}
        set-landscape: {value: ns2}
      namespaces: {"team*": [all]}
      """;

  private final Pipeline pipeline =
      Pipeline.builder(ConfigSource.text("config.yaml", CONFIG)).build();

  @Override
  public void accept(byte[] input) {
    PodRequest request;
    try {
      request = PodRequest.ofReview(input);
    } catch (IllegalArgumentException refused) {
      return;
    }
    Outcome outcome = pipeline.apply(request, ClusterView.offline());
    Oracle.require(outcome.patch().length >= 2, "there is no patch", outcome);
    if (Oracle.read(input).orElse(null) instanceof JsonObject review
        && review.getJsonObject("request").get("object") instanceof JsonObject pod) {
      Oracle.requireNoCrash(outcome);
      JsonObject again =
          Oracle.JSON
              .createPointer("/request/object")
              .replace(review, Oracle.patched(pod, outcome));
      Outcome second =
          pipeline.apply(PodRequest.ofReview(Oracle.bytes(again)), ClusterView.offline());
      Oracle.require(!second.changed(), "a second pass changes the Pod", second);
    }
  }
}
