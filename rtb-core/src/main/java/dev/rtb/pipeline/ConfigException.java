package dev.rtb.pipeline;

import java.util.List;

/** A config that cannot be used. The message has one line for each problem. */
public final class ConfigException extends RuntimeException {
  private final List<String> problems;

  /** Takes one line for each problem, in the form {@code FILE:LINE KEY.PATH: what is wrong}. */
  public ConfigException(List<String> problems) {
    super(String.join("\n", problems));
    this.problems = List.copyOf(problems);
  }

  /** Returns the problems, in the order of the file. */
  public List<String> problems() {
    return problems;
  }
}
