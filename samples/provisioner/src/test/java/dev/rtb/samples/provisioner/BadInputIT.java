package dev.rtb.samples.provisioner;

import static dev.rtb.samples.provisioner.Landscape.DATABASE;
import static dev.rtb.samples.provisioner.Landscape.SECRET;
import static dev.rtb.samples.provisioner.Replica.config;
import static dev.rtb.samples.provisioner.Replica.data;
import static dev.rtb.samples.provisioner.Replica.errors;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables, {@code @} stands for a secret value, and single quotes for double. */
class BadInputIT {
  private static final String GROUP = "config.kymaConfig.installationOverrides[0].";

  private final Replica api = Landscape.REPLICA.ready();

  @AfterEach
  void nothingIsStoredOrLogged() {
    assertThat(DATABASE.query("SELECT id FROM runtimes WHERE id LIKE '%bad%'")).isEmpty();
    assertThat(api.process().err()).doesNotContain(SECRET, "ERROR");
  }

  private static void assertRefused(JsonObject answer, String expected) {
    assertThat(answer.toString()).doesNotContain(SECRET);
    assertThat(errors(answer)).anySatisfy(message -> assertThat(message).contains(expected));
  }

  private JsonObject inline(String kymaConfig) {
    String query = "mutation { provisionRuntime(id: 'bad', config: {kymaConfig: %s}) }";
    return api.ask(query.formatted(kymaConfig).replace('\'', '"').replace("@", SECRET), "null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'configOverrides': [{'overrides': {'a b': '@'}}]                 | configOverrides[0].overrides: key "a b" is not valid
          'secretOverrides': [null, {'overrides': {'k=@': '@'}}]           | secretOverrides[1].overrides: key starting "k="
          'secretOverrides': [{'overrides': {'a': '@', 'a.b': '@'}}]       | secretOverrides[0].overrides: keys "a" and "a.b"
          'secretOverrides': [{'overrides': {'a': '@'}}], 'configOverrides': [{'component': '', 'overrides': {'a.b': ''}}] | secretOverrides[0].overrides: keys "a" and "a.b"
          'secretOverrides': [{'component': 'a b', 'overrides': {'k': '@'}}] | secretOverrides[0].component: "a b" is not a valid label value
          'secretOverrides': [{'overrides': {'k': {'j': '@'}}}]            | secretOverrides[0].overrides: the value of key "k" must be
          'secretOverrides': [{'overrides': {'k': ['@']}}]                 | secretOverrides[0].overrides: the value of key "k" must be
          'secretOverrides': [{'overrides': {'k': null, 'j': '@'}}]        | secretOverrides[0].overrides: the value of key "k" must be
          'secretOverrides': [{'overrides': {'k': '@\\ud800'}}]            | secretOverrides[0].overrides: the value of key "k" has an unpaired
          'secretOverrides': [{'overrides': '@'}]                          | secretOverrides[0].overrides: must be an object
          'secretOverrides': ['@']                                         | secretOverrides[0]: must be an object
          'secretOverrides': [{'component': {'k': '@'}}]                   | secretOverrides[0].component: must be a string
          'secretOverrides': [{'password': '@'}]                           | secretOverrides[0].password: unknown field
          'secretOverides': [{'overrides': {'k': '@'}}]                    | secretOverides: unknown field
          """)
  void aBadEntryInAVariableIsNamedByItsField(String group, String expected) {
    String config = config("{" + group.replace("@", SECRET) + "}");
    assertRefused(api.mutate("Provision", "bad", config), GROUP + expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'installationOverrides': [{'secretOverrides': [{'overrides': {'k': '@'}}]}]} | $config.kymaConfig.version: is required
          {'version': 1.5}                                                              | $config.kymaConfig.version: must be a string
          {'version': '\\ud800'}                                                        | config.kymaConfig.version: it has an unpaired
          {'version': '1', 'modules': ['Kiali', '@']}                                   | $config.kymaConfig.modules[1]: must be one of [Backup,
          '@'                                                                           | $config.kymaConfig: must be an object
          """)
  void aVariableOfTheWrongTypeIsNamedAndNotQuoted(String config, String expected) {
    assertRefused(api.mutate("Provision", "bad", config.replace("@", SECRET)), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {overrides: {k: @}}                   | [0].overrides: the value of key "k" must be a string in quotes
          {overrides: {k: {j: '@'}}}            | [0].overrides: the value of key "k" must be
          {overrides: '@'}                      | [0].overrides: must be an object
          {overrides: {k: '@'}, componnt: 'a'}  | [0].componnt: unknown field
          {overrides: {k: '@'}, component: @}   | [0].component: must be a string
          '@'                                   | [0]: must be an object
          {overrides: {k: '@', k: '@'}}         | only one field named 'k'
          {overrides: {k: $@}}                  | UndefinedVariable
          {overrides: {k '@'}}                  | invalid syntax
          {overrides: {'a.b': '@'}}             | must come in a variable
          {overrides: {k: '@}}                  | invalid syntax
          {overrides: {k: '@\\q'}}              | invalid syntax
          {overrides: {k: '@\\ud800'}}          | invalid syntax
          {overrides: {k: '@\\u{110000}'}}      | invalid syntax
          {overrides: {k: '@\\u{fffffffff}'}}   | invalid syntax
          {overrides: {k: 1e99999999999, j: '@'}} | invalid syntax
          {overrides: {k: 'a'@'}}               | invalid syntax
          """)
  void aBadInlineEntryIsExplainedAndNotQuoted(String entry, String expected) {
    assertRefused(
        inline("{version: '1', installationOverrides: [{secretOverrides: [" + entry + "]}]}"),
        expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mutation { provisionRuntime(id: 'bad', config: {kymaConfig: {installationOverrides: {secretOverrides: {overrides: {k: '@'}}}}}) } | config.kymaConfig.version: is required
          mutation { provisionRuntime(id: 'bad', config: {kymaConfig: {version: '1', modules: [@]}}) } | config.kymaConfig.modules[0]: must be one of
          mutation($c: ProvisionRuntimeInput = {kymaConfig: '@'}) { provisionRuntime(id: 'bad', config: $c) } | $c.kymaConfig: must be an object
          mutation($c: ProvisionRuntimeInput = {kymaConfig: {version: '@'}}) { upgradeRuntime(id: 'bad', config: $c) } | Variable 'c' of type
          mutation($c: ProvisionRuntimeInput!) { provisionRuntime(id: 'bad', config: $c) } | $c: is required
          mutation { provisionRuntime(id: 'bad', conf: '@') }      | Unknown field argument 'conf'
          mutation { provision(config: '@') }                      | Field 'provision' in type 'Mutation' is undefined
          { a: runtimeStatus(id: '@') { __typename } a: runtimeStatus(id: 'b') { __typename } } | different arguments
          { __typename } '@'                                       | invalid syntax
          { __type(name: {k: '@'}) { name } }                      | WrongType
          query a { __typename } query b { __typename }            | operation name
          { runtimeStatus(id: 'a') { runtimeConfiguration { kymaConfig { installationOverrides { secretOverrides } } } } } | Field 'secretOverrides' in type 'InstallationOverrides' is undefined
          """)
  void aBadQueryIsExplainedAndNotQuoted(String query, String expected) {
    assertRefused(api.ask(query.replace('\'', '"').replace("@", SECRET), "{}"), expected);
  }

  @Test
  void anObjectOverOneMebibyteIsNamedInlineAndInAVariable() {
    String value = "'" + "x".repeat(1 << 20) + SECRET + "'";
    String expected =
        GROUP + "secretOverrides[0].overrides: its keys and values take 1048590 bytes";

    assertRefused(
        api.mutate(
            "Provision", "bad", config("{'secretOverrides': {'overrides': {'k': " + value + "}}}")),
        expected);
    assertRefused(
        inline(
            "{version: '1', installationOverrides: {secretOverrides: {overrides: {k: "
                + value
                + "}}}}"),
        expected);
  }

  @Test
  void everyProblemComesAtOnce() {
    String entries = "[{'component': '-'}, {'overrides': {'k': null}}, {'overrides': {'': ''}}]";
    assertThat(
            errors(api.mutate("Provision", "bad", config("{'configOverrides': " + entries + "}"))))
        .hasSize(3);
  }

  @Test
  void provisioningTwiceAndABadUpgradeKeepTheFirstConfig() {
    String first = api.provision("twice", Landscape.setting("first"));

    assertRefused(api.mutate("Provision", "twice", config("")), "id: runtime \"twice\" is already");
    assertRefused(
        api.mutate("Upgrade", "twice", config("{'configOverrides': {'component': '-'}}")),
        GROUP + "configOverrides[0].component");

    assertThat(DATABASE.query("SELECT id FROM operations WHERE runtime_id = 'twice'"))
        .isEqualTo(List.of(first));
  }

  @Test
  void upgradingAnUnknownRuntimeIsRefused() {
    assertRefused(api.mutate("Upgrade", "bad", config("")), "id: runtime \"bad\" is unknown");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "bad/x", "Xbad", "bad\\u0000", "bad..x", "bad-", "bad\\u0027 OR 1=1"})
  void anIdThatNoKubeconfigSecretCanHaveIsRefusedAndNeverFound(String id) {
    assertRefused(api.mutate("Provision", id, config("")), "id: it must fit the Secret name");
    for (String field : List.of("runtimeStatus", "runtimeOperationStatus")) {
      String query = "query($id: String!) { " + field + "(id: $id) { __typename } }";
      assertThat(data(api.ask(query, "{'id': '" + id + "'}")).isJsonNull()).isTrue();
    }
  }
}
