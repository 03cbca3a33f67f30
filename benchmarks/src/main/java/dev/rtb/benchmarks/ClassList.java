package dev.rtb.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Records the classes that a serving rt-bootstrapper loads, for the build to archive. */
final class ClassList {
  private static final Path LIST =
      Path.of("samples/rt-bootstrapper/src/main/dist/lib/classes.list");

  private ClassList() {}

  static void record(Run run) throws Exception {
    Path loaded = run.scratch().resolve("classes.list");
    try (var stage = new Stage()) {
      var rtb = new Rtb(run, stage);
      // The first start issues a certificate, with classes that later starts do not need.
      rtb.ready(rtb.serve()).close();
      var command =
          rtb.serve()
              .args("--shutdown-delay=0s", "--leader-elect")
              .env("JAVA_OPTS", "-Xshare:off -XX:DumpLoadedClassList=" + loaded);
      try (Contender server = rtb.start(command)) {
        stage.send(stage.createPod(Stage.HOME));
        rtb.scrape();
        server.process().terminate();
      }
    }
    // Sorted, a new recording differs from the last only where the program does.
    List<String> lines =
        Files.readAllLines(loaded).stream()
            .filter(line -> !line.startsWith("#") && !line.contains("$Proxy"))
            .map(line -> line.replaceFirst(" id: \\d+$", ""))
            .distinct()
            .sorted((a, b) -> sortKey(a).compareTo(sortKey(b)))
            .toList();
    Files.createDirectories(LIST.getParent());
    Files.write(LIST, lines);
  }

  /** A line about a lambda must come after the class that holds it. */
  private static String sortKey(String line) {
    return line.startsWith("@") ? "~" + line : line;
  }
}
