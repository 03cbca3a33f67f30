package dev.rtb.overrides;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.gson.Gson;
import dev.rtb.overrides.InstallerOverrides.Entry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrecedenceTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          no overrides give no values             | config other k=1                      | {}
          a global secret beats global config     | secret * k=1; config * k=2            | {'k':'1'}
          component config beats a global secret  | config istio k=1; secret * k=2        | {'k':'1'}
          a component secret beats its config     | secret istio k=1; config istio k=2    | {'k':'1'}
          a component secret beats global config  | secret istio k=1; config * k=2        | {'k':'1'}
          the later global config wins            | config * k=1; config * k=2            | {'k':'2'}
          the later component secret wins         | secret istio k=1; secret istio k=2    | {'k':'2'}
          another component plays no part         | config * k=1; secret other k=2        | {'k':'1'}
          component names are case-sensitive      | config * k=1; config Istio k=2        | {'k':'1'}
          dots nest and maps merge                | config * a.b.c=1; secret istio a.d=2  | {'a':{'b':{'c':'1'},'d':'2'}}
          a component value replaces a global map | config istio a=1; config * a.b=2      | {'a':'1'}
          a component map replaces a global value | config istio a.b=1; config * a=2      | {'a':{'b':'1'}}
          true and false become booleans          | config * a=true; secret * b=false     | {'a':true,'b':false}
          other spellings stay text               | config * a=True; config * b=yes       | {'a':'True','b':'yes'}
          numbers and null stay text              | config * a=1.10; config * b=null      | {'a':'1.10','b':'null'}
          an empty value overrides too            | config * k=1; config istio k=         | {'k':''}
          an empty segment is a key               | config * a..b=1                       | {'a':{'':{'b':'1'}}}
          """)
  void valuesFollowTheInstallersPrecedence(String rule, String entries, String expected) {
    InstallerOverrides.Builder builder = InstallerOverrides.builder();
    for (String entry : Splitter.on("; ").split(entries)) {
      List<String> words = Splitter.onPattern("[ =]").splitToList(entry);
      builder.add(
          new Entry(
              words.get(0).equals("secret"),
              words.get(1).replace("*", ""),
              Map.of(words.get(2), words.get(3))));
    }

    assertThat(new Gson().toJson(builder.build().valuesWithSecrets("istio")))
        .as(rule)
        .isEqualTo(expected.replace('\'', '"'));
  }

  @Test
  void secretsAreMaskedUnlessAskedFor() {
    InstallerOverrides overrides =
        InstallerOverrides.builder()
            .secret(Map.of("password", "hunter2", "flag", "true", "user", "root"))
            .config("istio", Map.of("user", "mesh"))
            .build();

    assertThat(overrides.values("istio"))
        .isEqualTo(Map.of("password", "***", "flag", "***", "user", "mesh"));
    assertThat(overrides.valuesWithSecrets(""))
        .isEqualTo(Map.of("password", "hunter2", "flag", true, "user", "root"));
    assertThat(overrides.toString())
        .isEqualTo("[secret overrides for all components (3), config overrides for istio (1)]");
  }
}
