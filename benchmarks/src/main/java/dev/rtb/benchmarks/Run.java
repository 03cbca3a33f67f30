package dev.rtb.benchmarks;

import dev.rtb.fixtures.SampleProcess;
import java.nio.file.Path;

/**
 * What the scenarios of one run share.
 *
 * @param quick whether to only try the scenarios out, at sizes too small to mean anything
 * @param scratch a directory that is deleted afterwards
 */
record Run(Table table, boolean quick, Path scratch) {
  static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

  int rounds(int full) {
    return quick ? 1 : full;
  }

  int size(int full) {
    return quick ? Math.max(2, full / 20) : full;
  }

  static Path dist(String sample) {
    return Path.of("samples", sample, "target", "dist").toAbsolutePath();
  }

  /** Returns the JVM argument that stands for all of the launcher's flags. */
  static String jvmOptions() {
    return "@" + dist("rt-bootstrapper").resolve("lib/jvm.options");
  }

  /** Prepares a sample's launcher, with no flag of the tests' own. */
  static SampleProcess.Builder launcher(String sample) {
    return SampleProcess.of(dist(sample).resolve("bin").resolve(sample)).env("JAVA_OPTS", "");
  }

  static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
