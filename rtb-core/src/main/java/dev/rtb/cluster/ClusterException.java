package dev.rtb.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call that the API server refused or did not answer, or a kubeconfig that cannot be used. It
 * never holds a credential or a Secret's value, so it is safe to log.
 */
public final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /**
   * One entry of the API server's {@code details.causes}.
   *
   * @param reason such as {@code FieldValueInvalid} or {@code NamespaceTerminating}
   * @param field the path of the field, or empty
   * @param message the server's words; empty where they might quote a Secret
   */
  public record Cause(String reason, String field, String message) {}

  private final int code;
  private final String reason;
  private final List<Cause> causes;

  ClusterException(String message, int code, String reason, List<Cause> causes) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.causes = List.copyOf(causes);
  }

  static ClusterException unanswered(String reason, String message, @Nullable Throwable cause) {
    var exception = new ClusterException(message, 0, reason, List.of());
    if (cause != null) {
      exception.initCause(cause);
    }
    return exception;
  }

  static ClusterException invalidKubeconfig(String origin, String problem) {
    return unanswered("InvalidKubeconfig", origin + ": " + problem, null);
  }

  /** Returns the HTTP status, or 0 if there was no usable answer. */
  public int code() {
    return code;
  }

  /**
   * Returns the API server's reason, such as {@code AlreadyExists} or {@code Conflict}, or empty if
   * it gave none. With code 0 it is {@code Timeout}, {@code Unreachable}, {@code Untrusted} (the
   * certificate), {@code Interrupted}, {@code Closed}, {@code InvalidResponse}, {@code
   * ResponseTooLarge} (over 32 MiB, or a twelfth of the heap), {@code NoCredentials}, {@code
   * UnusableOwner} or {@code InvalidKubeconfig}.
   */
  public String reason() {
    return reason;
  }

  /** Returns the details that the API server gave. */
  public List<Cause> causes() {
    return causes;
  }

  /** Returns whether one of the causes has this reason, such as {@code NamespaceTerminating}. */
  public boolean hasCause(String causeReason) {
    return causes.stream().anyMatch(cause -> cause.reason().equals(causeReason));
  }

  /**
   * Returns whether trying again, after reading afresh, may succeed with nothing else changed: a
   * timeout, an unreachable server, 408, 409, 410, 429 or a 5xx other than 501.
   */
  public boolean isTransient() {
    return switch (code) {
      case 0 -> reason.equals("Timeout") || reason.equals("Unreachable");
      case 408, 409, 410, 429 -> true;
      default -> code >= 500 && code != 501;
    };
  }
}
