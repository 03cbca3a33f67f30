package dev.rtb.overrides;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rtb.overrides.InstallerOverrides.Entry;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
  private final InstallerOverrides.Builder builder = InstallerOverrides.builder();

  private void refused(String... parts) {
    assertThatThrownBy(builder::build)
        .isInstanceOf(InvalidOverridesException.class)
        .hasMessageContainingAll(parts)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "..", "..a", "a b", "a/b", "a[0]", "ä", "a\n", "a\0"})
  void aKeyThatKubernetesWouldRefuseIsRefused(String key) {
    builder.config(Map.of("fine", "x")).secret(Map.of(key, "hunter2"));
    refused("entries[1].overrides", "key");
  }

  @Test
  void aKeyMayHave253Characters() {
    assertThat(builder.config(Map.of("k".repeat(253), "x")).build().entries()).hasSize(1);
    builder.config(Map.of("k".repeat(254), "x"));
    refused("254 characters");
  }

  @Test
  void aSecretTypedIntoItsKeyIsNotQuoted() {
    builder.secret(Map.of("password=hunter2", ""));
    refused("key starting \"password=\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-a", "a_", "a b", "a/b", " ", "a\n", "é"})
  void aComponentThatIsNoLabelValueIsRefused(String component) {
    builder.config(component, Map.of());
    refused("entries[0].component", "label value");
  }

  @Test
  void aComponentMayHave63Characters() {
    assertThat(builder.config("c".repeat(63), Map.of()).build().entries()).hasSize(1);
    builder.config("c".repeat(64), Map.of());
    refused("entries[1].component");
  }

  @Test
  void aValueBesideAMapIsRefusedAcrossEntriesAndKinds() {
    builder.config("istio", Map.of("a", "1")).secret("istio", Map.of("a.b.c", "hunter2"));
    refused("entries[1].overrides", "\"a\" and \"a.b.c\"", "component \"istio\"");
  }

  @Test
  void aMapBesideAValueIsRefusedWhateverSortsBetweenThem() {
    builder.config(Map.of("a.b", "1", "a-b", "2")).config(Map.of("a", "3"));
    refused("entries[1].overrides", "\"a\" and \"a.b\"", "all components");
  }

  @Test
  void keysThatOnlyLookAlikeOrDifferInScopeAreAccepted() {
    builder.config(Map.of("a", "1", "ab.c", "2", "a-b", "3")).config("istio", Map.of("a.b", "4"));
    assertThat(builder.build().entries()).hasSize(2);
  }

  @Test
  void sizeCountsBytesOfKeysAndValues() {
    builder.secret(Map.of("kk", "é".repeat((1 << 19) - 1)));
    assertThat(builder.build().entries()).hasSize(1);
    builder.secret(Map.of("k", "é".repeat(1 << 19)));
    refused("entries[1].overrides", "1048577 bytes", "1 MiB");
  }

  @Test
  void aConfigMapTooLargeToSendIsRefused() {
    builder.config(Map.of("k", "\1".repeat(600_000)));
    refused("control characters");
  }

  @Test
  void anUnpairedSurrogateIsRefusedRatherThanReplaced() {
    builder.secret(Map.of("k", "hunter2\ud800"));
    refused("key \"k\"", "surrogate");
  }

  @Test
  void allProblemsComeAtOnce() {
    builder.config("-", Map.of("a b", "")).secret(Map.of("", ""));
    refused("entries[0].component", "entries[0].overrides", "entries[1].overrides");
  }

  @Test
  void namesSortInTheGivenOrderUpToTheLimit() {
    var entry = new Entry(false, "istio", Map.of());
    var names = new ObjectNames();
    List<String> all = IntStream.range(0, 9_999).mapToObj(i -> names.next(entry)).toList();
    assertThat(all).isSorted().allMatch(ObjectNames::couldBeOurs);

    all.forEach(name -> builder.add(entry));
    assertThat(builder.build().entries()).hasSize(9_999);
    builder.add(entry);
    refused("more than 9,999 entries");
  }

  @Test
  void componentsThatLookAlikeGetDifferentNames() {
    var names = new ObjectNames();
    assertThat(
            Stream.of("", "global", "a-b", "a_b", "a.b", "A-b")
                .map(component -> names.next(new Entry(false, component, Map.of()))))
        .doesNotHaveDuplicates()
        .startsWith("rtb-global-0001");
  }
}
