package dev.rtb.webhook;

/** How a request ended: the {@code outcome} tag of the review counter. */
enum Result {
  PATCHED,
  UNCHANGED,
  SKIPPED,
  /** Admitted although a feature failed. */
  FAILED,
  DENIED,
  TIMEOUT,
  MALFORMED,
  TOO_LARGE,
  OVERLOADED,
  ERROR
}
