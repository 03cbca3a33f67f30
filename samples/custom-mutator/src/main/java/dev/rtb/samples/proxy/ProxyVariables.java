package dev.rtb.samples.proxy;

import dev.rtb.api.ContainerEditor;
import dev.rtb.api.PodEditor;
import dev.rtb.api.PodMutation;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Sets each variable in both letter cases, since tools disagree on which one they read. */
record ProxyVariables(Map<String, String> proxies, List<String> direct) implements PodMutation {
  private static final List<String> NO_PROXY = spellings("NO_PROXY");

  static List<String> hosts(String commaSeparated) {
    return Arrays.stream(commaSeparated.split(","))
        .map(String::strip)
        .filter(host -> !host.isEmpty())
        .toList();
  }

  @Override
  public void apply(PodEditor pod) {
    for (ContainerEditor container : pod.containers()) {
      if (hasOwnProxy(container)) {
        pod.warn("container \"" + container.name() + "\" keeps its own proxy settings");
        continue;
      }
      proxies.forEach((name, url) -> spellings(name).forEach(each -> container.setEnv(each, url)));

      Set<String> hosts = new LinkedHashSet<>();
      NO_PROXY.forEach(name -> container.env(name).ifPresent(own -> hosts.addAll(hosts(own))));
      hosts.addAll(direct);
      // Some tools honour "*" only when it stands alone.
      String value = hosts.contains("*") ? "*" : String.join(",", hosts);
      NO_PROXY.forEach(name -> container.setEnv(name, value));
    }
  }

  /** Another proxy, or a {@code NO_PROXY} from a {@code valueFrom}, which cannot be added to. */
  private boolean hasOwnProxy(ContainerEditor container) {
    for (Map.Entry<String, String> proxy : proxies.entrySet()) {
      for (String name : spellings(proxy.getKey())) {
        if (container.hasEnv(name) && !container.env(name).equals(Optional.of(proxy.getValue()))) {
          return true;
        }
      }
    }
    return NO_PROXY.stream().anyMatch(n -> container.hasEnv(n) && container.env(n).isEmpty());
  }

  private static List<String> spellings(String name) {
    return List.of(name, name.toLowerCase(Locale.ROOT));
  }
}
