package dev.rtb.samples.provisioner;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Decodes a body strictly, since a replaced byte would silently change a password. */
final class BodyText {
  private BodyText() {}

  /** Takes UTF-8, and what Windows tools save: UTF-8 or UTF-16 behind a byte order mark. */
  static String decode(byte[] body) {
    ByteBuffer bytes = ByteBuffer.wrap(body);
    char mark = body.length < 2 ? 0 : bytes.getChar(0);
    try {
      String text =
          (mark == 0xfeff || mark == 0xfffe ? UTF_16 : UTF_8).newDecoder().decode(bytes).toString();
      return text.startsWith("\ufeff") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new Refusal("the body is not valid UTF-8 at byte " + (bytes.position() + 1));
    }
  }
}
