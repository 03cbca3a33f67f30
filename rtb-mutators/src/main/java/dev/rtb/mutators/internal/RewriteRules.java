package dev.rtb.mutators.internal;

import dev.rtb.api.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The checked {@code overrides}: a set of rules under which no image is ever moved twice. */
final class RewriteRules {
  private static final String KEY = "overrides";

  private final PrefixTree<RewriteRule> tree = new PrefixTree<>();
  private final boolean normalize;

  RewriteRules(Settings settings) {
    normalize = settings.bool("normalize", true);
    List<RewriteRule> rules = read(settings, normalize);
    rules.forEach(rule -> tree.put(rule.source(), rule));
    rejectChains(rules, settings.section(KEY));
    for (RewriteRule rule : rules) {
      tree.put(rule.target(), new RewriteRule(rule.key(), rule.target(), rule.target()));
    }
  }

  /** Returns the image in the form that rules are matched against. */
  ImageReference canonical(ImageReference image) {
    return normalize ? image.normalized() : image;
  }

  /** Returns the rule that moves an image in canonical form; null if it stays. */
  @Nullable RewriteRule ruleFor(ImageReference image) {
    RewriteRule rule = tree.longest(image.host(), image.path());
    return rule == null || rule.keeps() ? null : rule;
  }

  private static List<RewriteRule> read(Settings settings, boolean normalize) {
    Map<String, String> overrides = settings.stringMap(KEY);
    if (overrides.isEmpty()) {
      settings.invalid(KEY, "needs at least one rule, such as \"docker.io: mirror.example/hub\"");
    }
    Settings entries = settings.section(KEY);
    List<RewriteRule> rules = new ArrayList<>();
    Map<String, RewriteRule> bySource = new HashMap<>();
    overrides.forEach(
        (key, value) -> {
          // A key keeps one error, so both sides' problems are reported as one.
          List<String> problems = new ArrayList<>();
          Prefix source = source(key, normalize, problems::add);
          Prefix target = Prefix.parse(value, normalize, why -> problems.add("the target " + why));
          if (source == null || target == null) {
            entries.invalid(key, String.join("; and ", problems));
            return;
          }
          var rule = new RewriteRule(key, source, target);
          RewriteRule twin = bySource.putIfAbsent(source.host() + "/" + source.path(), rule);
          if (twin == null) {
            rules.add(rule);
          } else if (!twin.target().isSamePlace(target)) {
            entries.invalid(
                key, "means the same as \"" + twin.key() + "\" but has another target; keep one");
          }
        });
    return rules;
  }

  private static @Nullable Prefix source(String key, boolean normalize, Consumer<String> problems) {
    Prefix source = Prefix.parse(key, normalize, problems);
    if (source != null
        && !normalize
        && source.host().chars().noneMatch(c -> c == '.' || c == ':')) {
      problems.accept(
          "never matches without normalising, as its host has no dot or port; remove the rule");
      return null;
    }
    return source;
  }

  /** Runs while the tree holds sources alone. */
  private void rejectChains(List<RewriteRule> rules, Settings entries) {
    Map<String, List<RewriteRule>> movingByHost = new HashMap<>();
    List<RewriteRule> moving = rules.stream().filter(rule -> !rule.keeps()).toList();
    for (RewriteRule rule : moving) {
      movingByHost.computeIfAbsent(rule.source().host(), host -> new ArrayList<>()).add(rule);
    }
    for (RewriteRule rule : moving) {
      Prefix target = rule.target();
      if (target.contains(rule.source())) {
        entries.invalid(
            rule.key(),
            "never applies, as its images are already under the target \"%s\"; choose another target"
                .formatted(target.written()));
        continue;
      }
      RewriteRule next = tree.longest(target.host(), target.path());
      if (next == null || next.target().contains(target)) {
        next =
            movingByHost.getOrDefault(target.host(), List.of()).stream()
                .filter(other -> target.contains(other.source()))
                .findFirst()
                .orElse(null);
      }
      if (next != null) {
        entries.invalid(
            rule.key(),
            ("is a chain: images under its target \"%s\" would be rewritten again by the rule"
                    + " \"%s\"; name the final target here, or narrow that rule")
                .formatted(target.written(), next.key()));
      }
    }
  }
}
