package dev.rtb.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The servers under load: their CPU and memory, and then what a Pod's creator waits for. */
final class ServerScenario {
  /** With one optimising compiler thread, a server's time settles after about 40,000. */
  private static final int WARM_REQUESTS = 50_000;

  private static final int ROUNDS = 7;
  private static final Path CHART_VALUES = Path.of("samples/rt-bootstrapper/chart/values.yaml");
  private static final Pattern MEMORY_REQUEST =
      Pattern.compile("(?s)\\nresources:.*?requests:.*?memory: (\\d+)Mi");

  /** A round lasts about a second, as the kernel counts CPU time in hundredths of one. */
  private record Side(Contender server, int requestsPerRound, Series cpu, Series rss) {
    Side(Contender server, int requestsPerRound) {
      this(server, requestsPerRound, new Series(" µs"), new Series(" MiB"));
    }
  }

  private ServerScenario() {}

  static void measure(Run run) throws Exception {
    byte[] review = Workload.resource("typical.json");
    var peers = new Peers(run);
    try (var stage = new Stage()) {
      var rtb = new Rtb(run, stage);
      var creates = new PodCreates(run, stage, rtb);
      try (Contender ours = rtb.start(rtb.serve());
          Contender josdk = peers.josdk();
          Contender constant = peers.constant(ours.answer(review))) {
        JsonNode pod = Workload.patched(review, ours.answer(review));
        Workload.requireSame("the peer", pod, Workload.patched(review, josdk.answer(review)));
        load(run, rtb, new Side(ours, 8000), new Side(josdk, 1500), new Side(constant, 12_000));
        creates.measureWarm(peers, josdk, constant);
        creates.measureCold();
      }
    }
  }

  private static void load(Run run, Rtb rtb, Side ours, Side peer, Side constant)
      throws IOException {
    // The captured review is a dry run, for which RTB would not see to the pull Secret.
    byte[] request = Contender.post(Workload.notADryRun(Workload.resource("typical.json")));
    List<Side> sides = List.of(ours, peer, constant);
    for (Side side : sides) {
      send(side.server(), request, run.size(WARM_REQUESTS));
    }
    for (int round = -2; round < run.rounds(ROUNDS); round++) {
      rtb.scrape();
      for (Side side : sides) {
        int requests = run.size(side.requestsPerRound());
        Duration before = side.server().cpu();
        send(side.server(), request, requests);
        if (round >= 0) {
          side.cpu().add(side.server().cpu().minus(before).toNanos() / 1e3 / requests);
          side.rss().add(side.server().rssMebibytes());
        }
      }
    }
    Table table = run.table();
    table.atLeast(
        "Server CPU a request, peer ÷ RTB",
        peer.cpu() + " ÷ " + ours.cpu(),
        peer.cpu().over(ours.cpu()),
        5);
    table.atMost(
        "Server CPU a request, RTB ÷ constant answer",
        ours.cpu() + " ÷ " + constant.cpu(),
        ours.cpu().over(constant.cpu()),
        2.5);
    table.atMost(
        "RSS after load, RTB ÷ peer",
        ours.rss() + " ÷ " + peer.rss(),
        ours.rss().over(peer.rss()),
        0.85);
    table.atMost(
        "RSS after load, against the chart's request",
        "constant answer " + constant.rss(),
        ours.rss(),
        requestedMebibytes());
  }

  private static void send(Contender server, byte[] request, int times) throws IOException {
    try (Https connection = server.connect()) {
      int length = connection.send(request).length;
      for (int i = 1; i < times; i++) {
        if (connection.send(request).length != length) {
          throw new IllegalStateException("the answer changed under load");
        }
      }
    }
  }

  private static int requestedMebibytes() throws IOException {
    Matcher request = MEMORY_REQUEST.matcher(Files.readString(CHART_VALUES));
    if (!request.find()) {
      throw new IllegalStateException(CHART_VALUES + " requests no memory in Mi");
    }
    return Integer.parseInt(request.group(1));
  }
}
