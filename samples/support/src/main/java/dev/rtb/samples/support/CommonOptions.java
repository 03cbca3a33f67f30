package dev.rtb.samples.support;

import dev.rtb.cluster.Cluster;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;

/** The flags of every command: help, version, kubeconfig and logging. Add it as a picocli mixin. */
@Command(
    mixinStandardHelpOptions = true,
    versionProvider = CommonOptions.Version.class,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class CommonOptions {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "Default: KUBECONFIG, else the Pod's ServiceAccount, else ~/.kube/config.")
  private @Nullable Path kubeconfig;

  @Option(names = "--log-format", paramLabel = "FORMAT", description = "text (default) or json.")
  void logFormat(Logging.@Nullable Format format) {
    if (format != null) {
      Logging.format(format);
    }
  }

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      description = "error, warn, info (default), debug or trace.")
  void logLevel(Logging.@Nullable Verbosity level) {
    if (level != null) {
      Logging.level(level);
    }
  }

  /** Returns the cluster that the flags and the environment name. The caller closes it. */
  public Cluster cluster() {
    return kubeconfig == null || kubeconfig.toString().isEmpty()
        ? Cluster.fromEnvironment()
        : Cluster.fromKubeconfig(kubeconfig);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Version.class.getPackage().getImplementationVersion();
      return new String[] {
        "${ROOT-COMMAND-NAME} " + (version == null ? "(not packaged)" : version)
      };
    }
  }
}
