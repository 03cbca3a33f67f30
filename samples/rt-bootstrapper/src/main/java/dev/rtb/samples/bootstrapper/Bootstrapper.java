package dev.rtb.samples.bootstrapper;

import dev.rtb.samples.support.CommonOptions;
import dev.rtb.samples.support.Sample;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code rt-bootstrapper} command. */
@Command(
    name = "rt-bootstrapper",
    description = "Adapts Pods to the landscape that they run in.",
    subcommands = PreviewCommand.class)
public final class Bootstrapper {
  @Mixin final CommonOptions common = new CommonOptions();

  public static void main(String[] args) {
    Sample.launch(new Bootstrapper(), args);
  }
}
