package dev.rtb.samples.support;

/** Bad usage or config: the message is printed alone, and the process exits with 2. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }
}
