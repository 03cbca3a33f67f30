package dev.rtb.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rtb.benchmarks.peer.JosdkWebhook;
import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamePodTest {
  @ParameterizedTest
  @ValueSource(strings = {"typical.json", "small.json"})
  void rtbAndThePeerGiveTheSamePod(String file) throws IOException {
    byte[] review = Workload.resource(file);
    Pipeline pipeline = Pipeline.builder(ConfigSource.text("config", Workload.config())).build();

    Outcome ours = pipeline.apply(PodRequest.ofReview(review), ClusterView.offline());
    JsonNode theirs = Workload.patched(review, new JosdkWebhook().answer(review));

    assertThat(ours.changedBy()).hasSize(4);
    assertThat(theirs).isEqualTo(Workload.JSON.readTree(ours.pod()));
  }
}
