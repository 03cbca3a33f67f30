package dev.rtb.samples.proxy;

import dev.rtb.api.PodMutation;
import dev.rtb.api.PodMutator;
import dev.rtb.api.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Sets {@code HTTP_PROXY}, {@code HTTPS_PROXY} and a {@code NO_PROXY} that spares the cluster. */
public final class SetProxy implements PodMutator {
  private static final Set<String> SCHEMES = Set.of("http", "https", "socks5", "socks5h");

  private static final List<String> DIRECT =
      List.of(
          "localhost",
          "127.0.0.1",
          "::1",
          // The kubelet expands this to the API server's address, for clients that know no ranges.
          "$(KUBERNETES_SERVICE_HOST)",
          "10.0.0.0/8",
          "172.16.0.0/12",
          "192.168.0.0/16",
          "169.254.0.0/16",
          ".svc");

  @Override
  public String feature() {
    return "set-proxy";
  }

  @Override
  public PodMutation configure(Settings settings) {
    Map<String, String> proxies = new LinkedHashMap<>();
    url(settings, "httpProxy").ifPresent(url -> proxies.put("HTTP_PROXY", url));
    url(settings, "httpsProxy").ifPresent(url -> proxies.put("HTTPS_PROXY", url));
    if (proxies.isEmpty()) {
      settings.invalid("httpsProxy", "set httpsProxy, httpProxy or both");
    }

    String domain = settings.optionalString("clusterDomain").orElse("cluster.local");
    if (!domain.matches("[a-z0-9][-.a-z0-9]*")) {
      settings.invalid("clusterDomain", "must be a DNS name, such as cluster.local");
    }
    List<String> direct = new ArrayList<>(DIRECT);
    direct.add("." + domain);
    settings.strings("noProxy", List.of()).forEach(s -> direct.addAll(ProxyVariables.hosts(s)));
    return new ProxyVariables(proxies, direct);
  }

  private static Optional<String> url(Settings settings, String key) {
    Optional<String> url = settings.optionalString(key);
    // Neither message quotes the URL, which may hold a password.
    if (url.filter(text -> text.contains("@")).isPresent()) {
      settings.invalid(key, "must hold no credentials: whoever can read a Pod would see them");
    } else if (url.filter(text -> !isProxyUrl(text)).isPresent()) {
      settings.invalid(key, "must be a URL, such as http://proxy.example:3128");
    }
    return url;
  }

  private static boolean isProxyUrl(String text) {
    try {
      URI uri = new URI(text);
      return uri.getHost() != null && SCHEMES.contains(String.valueOf(uri.getScheme()));
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
