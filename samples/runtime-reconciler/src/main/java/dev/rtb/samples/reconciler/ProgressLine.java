package dev.rtb.samples.reconciler;

import dev.rtb.reconciler.Report;
import dev.rtb.reconciler.SecretReconciler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** A counter that rewrites itself. The cursor stays at its start, so a log line replaces it. */
final class ProgressLine implements SecretReconciler.Progress {
  private static final String ERASE = "\033[K";

  private final PrintWriter terminal;
  private int failed;

  ProgressLine(PrintWriter terminal) {
    this.terminal = terminal;
  }

  /** Asks about standard error where it can, so that progress shows while the report is piped. */
  @SuppressWarnings("SystemConsoleNull") // Its replacement needs Java 22.
  static boolean hasTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }

  @Override
  public void finished(Report.Entry entry, int done, int total) {
    if (entry.outcome() == Report.Outcome.FAILED) {
      failed++;
    }
    terminal.print(ERASE);
    if (done < total) {
      terminal.print(done + "/" + total + " runtimes, " + failed + " failed\r");
    }
    terminal.flush();
  }
}
