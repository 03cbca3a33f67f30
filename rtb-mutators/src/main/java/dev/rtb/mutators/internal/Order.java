package dev.rtb.mutators.internal;

/** The places of the built-in features in the pipeline, as promised by the SPI. */
final class Order {
  static final int REGISTRY_REWRITE = 1000;
  static final int AFTER_REWRITE = 2000;

  private Order() {}
}
