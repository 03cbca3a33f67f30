package dev.rtb.pipeline;

import static java.util.Collections.unmodifiableMap;
import static java.util.Collections.unmodifiableSet;

import dev.rtb.pipeline.internal.Json;
import dev.rtb.pipeline.internal.JsonPatch;
import dev.rtb.pipeline.internal.JsonWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the pipeline made of one Pod. Features are listed in the order in which they ran. */
public final class Outcome {
  private final Config config;
  private final Json before;
  private final Json after;
  private final Map<String, Decision> decisions;
  private final Set<String> changedBy;
  private final Map<String, String> failures;
  private final List<String> warnings;
  private final @Nullable String skipped;

  Outcome(
      Config config,
      Json before,
      Json after,
      Map<String, Decision> decisions,
      Set<String> changedBy,
      Map<String, String> failures,
      List<String> warnings,
      @Nullable String skipped) {
    this.config = config;
    this.before = before;
    this.after = after;
    this.decisions = decisions;
    this.changedBy = changedBy;
    this.failures = failures;
    this.warnings = warnings;
    this.skipped = skipped;
  }

  /** Tells whether the Pod changed. A missing marker alone is no change. */
  public boolean changed() {
    return !changedBy.isEmpty();
  }

  /** Writes the JSON Patch, in UTF-8; {@code []} if nothing changed. */
  public byte[] patch() {
    return JsonPatch.between(before, after);
  }

  /** Writes the whole Pod after the patch, as UTF-8 JSON. */
  public byte[] pod() {
    return JsonWriter.bytes(after);
  }

  /** Returns the features that changed the Pod. */
  public Set<String> changedBy() {
    return unmodifiableSet(changedBy);
  }

  /** Returns the features that were on, whether or not they changed the Pod or failed. */
  public Set<String> enabled() {
    Set<String> enabled = new LinkedHashSet<>();
    decisions.forEach(
        (feature, decision) -> {
          if (decision.on()) {
            enabled.add(feature);
          }
        });
    return unmodifiableSet(enabled);
  }

  /** Returns why each feature was on or off. One that could not be decided is a failure instead. */
  public Map<String, Decision> decisions() {
    return unmodifiableMap(decisions);
  }

  /**
   * Returns the features that failed, each with a reason that is safe to show to the client. Their
   * edits are undone, and each has a warning too.
   */
  public Map<String, String> failures() {
    return unmodifiableMap(failures);
  }

  /** Returns the warnings for the client, one line each. */
  public List<String> warnings() {
    return warnings;
  }

  /** Returns why no mutator could run, as for a mirror Pod or one that is out of scope. */
  public Optional<String> skipped() {
    return Optional.ofNullable(skipped);
  }

  /** Returns the snapshot of the config that was used. */
  public Config config() {
    return config;
  }

  /**
   * Whether a feature is on for a Pod.
   *
   * @param on whether it runs
   * @param reason what decided that, for a person to read
   */
  public record Decision(boolean on, String reason) {}
}
