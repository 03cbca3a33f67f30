package dev.rtb.overrides;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Overrides that Kubernetes or the Installer would refuse. It never quotes an override's value. */
public final class InvalidOverridesException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  /**
   * One reason for the refusal.
   *
   * @param entry the entry's position, from 0, in the order of adding to the builder
   * @param field {@code component} or {@code overrides}
   * @param message what is wrong, and the fix
   */
  public record Problem(int entry, String field, String message) {
    /** Returns a line such as {@code entries[2].component: ...}. */
    @Override
    public String toString() {
      return "entries[" + entry + "]." + field + ": " + message;
    }
  }

  private final List<Problem> problems;

  InvalidOverridesException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** Returns the problems in the order of their entries, up to the first 100. */
  public List<Problem> problems() {
    return problems;
  }
}
