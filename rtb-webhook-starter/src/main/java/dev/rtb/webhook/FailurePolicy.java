package dev.rtb.webhook;

/**
 * What becomes of a Pod that could not be adapted, because a mutator failed or the webhook did not
 * answer. The handler and the registration follow the same policy.
 */
public enum FailurePolicy {
  /** The Pod is admitted without the missing changes. An outage never stops a workload. */
  IGNORE,

  /**
   * The Pod is denied. The pipeline's scope must exclude the webhook's own Pods by a label, or they
   * could never start again after an outage.
   */
  FAIL
}
