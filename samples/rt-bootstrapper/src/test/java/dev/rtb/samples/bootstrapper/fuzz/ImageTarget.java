package dev.rtb.samples.bootstrapper.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rtb.pipeline.ClusterView;
import dev.rtb.pipeline.ConfigSource;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.pipeline.PodRequest;
import jakarta.json.JsonObject;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The registry rewrite of one image, against the same grammar as a regular expression. */
final class ImageTarget implements Consumer<byte[]> {
  private static final String LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
  private static final Pattern HOST =
      Pattern.compile(
          "(?:%s(?:\\.%s)*|\\[[0-9a-fA-F]*:[0-9a-fA-F:]*])(?::[0-9]+)?".formatted(LABEL, LABEL));
  private static final String DIGEST =
      "(?:sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})";
  private static final Pattern REST =
      Pattern.compile(
          "([a-z0-9]++(?:(?:[./]|__?|-+)[a-z0-9]++)*+)((?::\\w[\\w.-]{0,127})?(?:@%s)?)"
              .formatted(DIGEST));
  private static final Pattern ID = Pattern.compile("[0-9a-f]{64}|" + DIGEST);
  private static final Pattern FIRST_IS_HOST =
      Pattern.compile("(localhost|[^/]*[.:A-Z][^/]*)/(.*)", Pattern.DOTALL);
  private static final Map<String, String> RULES =
      Map.of("docker.io", "m.example/hub", "r.example:5000", "m.example/r");

  private final Pipeline pipeline =
      Pipeline.builder(
              ConfigSource.text(
                  "config.yaml",
                  """
                  features:
                    alter-img-registry:
                      overrides: {docker.io: m.example/hub, "r.example:5000": m.example/r}
                  namespaces: {a: [all]}
                  """))
          .build();

  @Override
  public void accept(byte[] input) {
    // The expressions recurse, and no usable reference is this long.
    String image = new String(input, 0, Math.min(input.length, 600), UTF_8);
    var container = Oracle.JSON.createObjectBuilder().add("name", "a").add("image", image);
    var spec =
        Oracle.JSON
            .createObjectBuilder()
            .add("containers", Oracle.JSON.createArrayBuilder().add(container));
    JsonObject pod = Oracle.JSON.createObjectBuilder().add("spec", spec).build();

    Outcome outcome =
        pipeline.apply(PodRequest.ofNewPod("a", Oracle.bytes(pod)), ClusterView.offline());

    String expected = expected(image);
    Oracle.require(outcome.failures().isEmpty(), "the rewrite failed", outcome);
    Oracle.require(
        Oracle.patched(pod, outcome)
            .getValue("/spec/containers/0/image")
            .equals(Oracle.JSON.createValue(expected)),
        "the image should be " + expected,
        outcome);
  }

  private static String expected(String image) {
    Matcher split = FIRST_IS_HOST.matcher(image);
    String host = split.matches() ? split.group(1) : "docker.io";
    Matcher rest = REST.matcher(split.matches() ? split.group(2) : image);
    if (!HOST.matcher(host).matches() || !rest.matches() || ID.matcher(image).matches()) {
      return image;
    }
    host = host.toLowerCase(Locale.ROOT).replaceFirst("^index\\.(?=docker\\.io$)", "");
    String library = host.equals("docker.io") && !rest.group(1).contains("/") ? "library/" : "";
    String name = RULES.get(host) + "/" + library + rest.group(1);
    return RULES.containsKey(host) && name.length() <= 255 ? name + rest.group(2) : image;
  }
}
