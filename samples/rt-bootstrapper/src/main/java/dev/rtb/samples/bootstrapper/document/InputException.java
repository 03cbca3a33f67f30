package dev.rtb.samples.bootstrapper.document;

/** A file that cannot be used. The message never quotes a value, which may be a Secret's. */
public final class InputException extends RuntimeException {
  private final int line;

  /** Line 0 stands for the whole file. */
  public InputException(String file, int line, String problem) {
    super(file + (line > 0 ? ":" + line : "") + ": " + problem);
    this.line = line;
  }

  int line() {
    return line;
  }
}
