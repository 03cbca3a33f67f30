package dev.rtb.samples.bootstrapper;

import dev.rtb.fixtures.TcpProxy;
import java.time.Duration;
import java.util.List;

/**
 * Stands in for a Service. A new connection goes to one replica that was ready a moment ago, and
 * fails if that one has gone since. Open connections stay where they are.
 */
final class Balancer implements AutoCloseable {
  private final TcpProxy proxy = TcpProxy.to();
  private final Loop probes;
  private volatile List<Replica> endpoints = List.of();
  private int turn;

  /** Follows a list that others change. */
  Balancer(List<Replica> replicas) {
    probes = new Loop("endpoints", Duration.ofMillis(250), () -> probe(replicas));
  }

  private void probe(List<Replica> replicas) {
    List<Replica> ready = replicas.stream().filter(Replica::isReady).toList();
    if (ready.isEmpty()) {
      proxy.backends();
    } else {
      // One at a time: given several, the proxy would hide a dead one by trying the next.
      proxy.backends(ready.get(turn++ % ready.size()).server().webhookPort);
    }
    endpoints = ready;
  }

  String url() {
    return "https://" + Installation.HOST + ":" + proxy.port();
  }

  List<Replica> endpoints() {
    return endpoints;
  }

  /** Returns how many connections the API server has made. */
  int connections() {
    return proxy.accepted();
  }

  void cut() {
    proxy.cut();
  }

  @Override
  public void close() {
    probes.close();
    proxy.close();
  }
}
