package dev.rtb.reconciler;

/** Bad input whose message this package wrote itself, and so knows to hold no secret. */
final class Refused extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  Refused(String message) {
    super(message);
  }
}
