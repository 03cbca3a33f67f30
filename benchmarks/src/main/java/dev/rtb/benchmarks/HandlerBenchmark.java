package dev.rtb.benchmarks;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.rtb.benchmarks.peer.JosdkWebhook;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** From a review's bytes to its answer's bytes. {@link HandlerScenario} runs it. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class HandlerBenchmark {
  @Param("typical.json")
  public String file;

  private final JsonFactory json = new JsonFactory();
  private byte[] review;

  /** Only a fork that measures RTB starts it. */
  @State(Scope.Benchmark)
  public static class Ours {
    @Param("")
    public String kubeconfig;

    private EmbeddedHandler handler;

    @Setup
    public void start() {
      handler = new EmbeddedHandler(Path.of(kubeconfig), Workload.config());
    }

    @TearDown
    public void stop() throws IOException {
      // An answer without a patch would be quick.
      byte[] review = Workload.resource("typical.json");
      Workload.patched(review, handler.answer(review));
      handler.close();
    }
  }

  /** Only a fork that measures the peer makes it. */
  @State(Scope.Benchmark)
  public static class Theirs {
    private final JosdkWebhook webhook = new JosdkWebhook();
  }

  @Setup
  public void read() throws IOException {
    review = Workload.resource(file);
  }

  @Benchmark
  public byte[] rtb(Ours ours) {
    return ours.handler.answer(review);
  }

  /** The floor for a handler that checks the review's syntax with jackson-core. */
  @Benchmark
  public @Nullable JsonToken scan() throws IOException {
    try (JsonParser parser = json.createParser(review)) {
      parser.nextToken();
      return parser.skipChildren().currentToken();
    }
  }

  @Benchmark
  public byte[] peer(Theirs theirs) throws IOException {
    return theirs.webhook.answer(review);
  }
}
