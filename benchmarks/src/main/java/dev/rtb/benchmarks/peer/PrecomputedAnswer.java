package dev.rtb.benchmarks.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** The floor for any webhook: one fixed answer, with the request's id copied into it. */
final class PrecomputedAnswer {
  private static final String UID = "\"uid\":\"";
  private static final int UID_LENGTH = 36;

  /** The API server writes the request's id ahead of everything but the kind and version. */
  private static final int HEAD = 128;

  private final byte[] template;
  private final int uidAt;

  PrecomputedAnswer(byte[] template) {
    this.template = template;
    this.uidAt = uidIn(template);
  }

  byte[] answer(byte[] review) {
    byte[] answer = template.clone();
    System.arraycopy(review, uidIn(review), answer, uidAt, UID_LENGTH);
    return answer;
  }

  private static int uidIn(byte[] json) {
    return new String(json, 0, HEAD, ISO_8859_1).indexOf(UID) + UID.length();
  }
}
