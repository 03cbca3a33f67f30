package dev.rtb.samples.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rtb.cluster.ClusterException;
import dev.rtb.manager.Manager;
import dev.rtb.pipeline.ConfigException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Runs a picocli command as a process. Bad usage, a {@link UsageException}, a {@link
 * ConfigException} and an unusable kubeconfig exit with 2. Any other failure exits with 1, with a
 * stack trace only if it is a bug.
 */
public final class Sample {
  /** Inside a Pod's default grace period of 30 seconds. */
  private static final int DRAIN_SECONDS = 28;

  private static final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private static volatile boolean launched;

  private Sample() {}

  /** Runs the command, and exits with its code. */
  public static void launch(Object command, String... args) {
    launched = true;
    exitCode.complete(commandLine(command).execute(args));
    System.exit(exitCode.join());
  }

  /** Returns the command line that {@link #launch} runs, for tests to run in their own JVM. */
  public static CommandLine commandLine(Object command) {
    return new CommandLine(command)
        .registerConverter(Duration.class, converter(GoDuration::parse))
        .registerConverter(BindAddress.class, converter(BindAddress::parse))
        .setCaseInsensitiveEnumValuesAllowed(true)
        // As in Go, the last of a repeated flag wins, so a chart's extra arguments can override.
        .setOverwrittenOptionsAllowed(true)
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .setParameterExceptionHandler(Sample::badUsage)
        .setExecutionExceptionHandler(Sample::failed);
  }

  /**
   * Runs the Manager until SIGTERM or SIGINT, and returns 0 once it has drained. The process then
   * lives until the command has returned, so that it can close what else it opened.
   */
  public static int serve(Manager manager) {
    if (launched) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> drain(manager), "shutdown"));
    }
    try (manager) {
      manager.run();
    }
    return ExitCode.OK;
  }

  private static void drain(Manager manager) {
    if (exitCode.isDone()) {
      return;
    }
    LoggerFactory.getLogger(Sample.class).info("Shutting down");
    new Thread(manager::close, "drain").start();
    // Left alone, the JVM would report a clean stop as 143.
    Runtime.getRuntime()
        .halt(
            exitCode.completeOnTimeout(ExitCode.SOFTWARE, DRAIN_SECONDS, TimeUnit.SECONDS).join());
  }

  private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  private static int badUsage(ParameterException problem, String[] args) {
    CommandLine command = problem.getCommandLine();
    command.getErr().println("error: " + problem.getMessage());
    UnmatchedArgumentException.printSuggestions(problem, command.getErr());
    command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  private static int failed(Exception failure, CommandLine command, ParseResult parsed) {
    boolean usage =
        failure instanceof UsageException
            || failure instanceof ConfigException
            || (failure instanceof ClusterException refusal
                && refusal.reason().equals("InvalidKubeconfig"));
    boolean expected =
        usage
            || failure instanceof ClusterException
            || failure instanceof IOException
            || failure instanceof UncheckedIOException;
    if (!expected) {
      LoggerFactory.getLogger(Sample.class).error("Failed", failure);
    } else if (Logging.isJson()) {
      LoggerFactory.getLogger(Sample.class).error("{}", failure.getMessage());
    } else {
      command.getErr().println("error: " + failure.getMessage());
    }
    return usage ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
