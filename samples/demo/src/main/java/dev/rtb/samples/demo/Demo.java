package dev.rtb.samples.demo;

import dev.rtb.samples.support.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program behind {@code ./demo}. */
@Command(name = "demo")
public final class Demo implements Callable<Integer> {
  enum Tour {
    BOOTSTRAPPER,
    RECONCILER,
    PROVISIONER
  }

  @Parameters(arity = "0..1")
  Tour tour = Tour.BOOTSTRAPPER;

  @Option(names = "--once")
  boolean once;

  @Option(names = "--samples", description = "The folder of the built samples.")
  Path samples = Path.of("samples");

  public static void main(String[] args) {
    Sample.launch(new Demo(), args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (var stage = new Stage(samples)) {
      String toTry =
          switch (tour) {
            case BOOTSTRAPPER -> BootstrapperTour.run(stage);
            case RECONCILER -> ReconcilerTour.run(stage);
            case PROVISIONER -> ProvisionerTour.run(stage);
          };
      if (!once) {
        stage.step("Everything stays up until you press Ctrl-C. In another terminal, try:");
        stage.show(toTry);
        // The servers and their files end with this JVM, however it ends.
        new CountDownLatch(1).await();
      }
    } catch (IllegalStateException e) {
      // The fixtures say what is missing or what a process wrote; a stack trace would bury that.
      throw new IOException(e.getMessage(), e);
    }
    return 0;
  }
}
