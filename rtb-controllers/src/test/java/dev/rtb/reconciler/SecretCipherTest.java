package dev.rtb.reconciler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretCipherTest {
  private static final String KEY = "invented-test-key-0123456789abcd";
  private static final String TEXT = "sb-demo!b1|service-manager!b2";
  private static final String GCM =
      "AAECAwQFBgcICQoLv97WKtw7TyuQHefektSyvSaNjfkUxXajhfPmXBBjaNf4FAgXTmSybCBTC+N3";
  private static final String CFB =
      "AAECAwQFBgcICQoLDA0OD4TbDYRipA8SL2oEVCou34T96XQeFiBpXZohztDe58QkF0BqhPiXf58=";

  private final SecretCipher cipher = SecretCipher.of(KEY).readingCfb();

  @ParameterizedTest
  @CsvSource({
    KEY + "," + GCM + "," + TEXT,
    KEY + "," + CFB + "," + TEXT,
    "invented-key-16b, ICEiIyQlJicoKSorMWHAzi29Na9R+TXVBtSonEw=, x",
    "invented-key-16b, ICEiIyQlJicoKSorLC0uL0Chr1Y=, x"
  })
  void readsKnownValuesOfBothFormats(String key, String stored, String plaintext) {
    assertThat(SecretCipher.of(key).readingCfb().decrypt(stored)).isEqualTo(plaintext);
  }

  @Test
  void readsCfbOnlyOnRequest() {
    assertThatIllegalArgumentException().isThrownBy(() -> SecretCipher.of(KEY).decrypt(CFB));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x", "pässwörd 🔑\0\n"})
  void readsWhatItWritesAndNeverWritesTheSameTwice(String plaintext) {
    String stored = cipher.encrypt(plaintext);

    assertThat(SecretCipher.of(KEY).decrypt(stored)).isEqualTo(plaintext);
    assertThat(cipher.encrypt(plaintext)).isNotEqualTo(stored);
  }

  @Test
  void noWrongKeyYieldsAValue() {
    var random = new Random(4);
    byte[] key = new byte[32];
    for (int i = 0; i < 1000; i++) {
      random.nextBytes(key);
      SecretCipher wrong = SecretCipher.of(key).readingCfb();
      assertThatIllegalArgumentException().isThrownBy(() -> wrong.decrypt(GCM));
      assertThatIllegalArgumentException().isThrownBy(() -> wrong.decrypt(CFB));
    }
  }

  @Test
  void noChangedByteOfGcmGoesUnnoticed() {
    for (int i = 0; i < Base64.getDecoder().decode(GCM).length; i++) {
      byte[] bytes = Base64.getDecoder().decode(GCM);
      bytes[i] ^= 1;
      String damaged = Base64.getEncoder().encodeToString(bytes);
      assertThatIllegalArgumentException().isThrownBy(() -> cipher.decrypt(damaged));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hunter2!", "aHVudGVyMg==", "AAECAwQFBgcICQoLDA0ODw=="})
  void refusesWhatIsNotEncryptedWithoutQuotingIt(String stored) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cipher.decrypt(stored))
        .withMessageNotContaining(stored)
        .withNoCause();
  }

  @Test
  void aKeyOfTheWrongLengthFailsAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SecretCipher.of(KEY + "\n"))
        .withMessage("the key must be 16, 24 or 32 bytes long, but has 33");
  }
}
