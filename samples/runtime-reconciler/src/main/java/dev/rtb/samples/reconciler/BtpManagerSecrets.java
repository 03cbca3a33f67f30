package dev.rtb.samples.reconciler;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import dev.rtb.reconciler.DesiredSecret;
import dev.rtb.reconciler.JdbcSecretSource;
import dev.rtb.reconciler.SecretCipher;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Which of KEB's instances need the {@code sap-btp-manager} Secret, and what it holds. */
record BtpManagerSecrets(SecretCipher cipher) implements JdbcSecretSource.RowMapper {
  // The JSON is parsed here and not in SQL, where one malformed row would fail the query for all.
  static final String CANDIDATES =
      """
      SELECT i.instance_id AS id, i.runtime_id, i.provisioning_parameters, o.data
      FROM instances i JOIN operations o ON i.last_operation_id = o.id
      WHERE i.runtime_id <> ''
        AND o.type IS DISTINCT FROM 'deprovision'
        AND o.state IS DISTINCT FROM 'in progress'
      """;
  static final String SKIP_LABEL = "kyma-project.io/skip-reconciliation";
  static final String SHOOT = "shoot";
  private static final String BROKER = "kcp-kyma-environment-broker";
  private static final Gson GSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  @Override
  public DesiredSecret map(ResultSet row) throws SQLException {
    try {
      Node credentials =
          Node.parse("provisioning_parameters", row.getString("provisioning_parameters"))
              .get("ers_context")
              .get("sm_operator_credentials");
      if (credentials.isAbsent()) {
        return DesiredSecret.skip("the instance has no Service Manager credentials");
      }
      Node operation = Node.parse("operations.data", row.getString("data"));
      if (operation.get("sm_cluster_id").text().isEmpty()) {
        return DesiredSecret.skip("the last operation has no sm_cluster_id");
      }
      return DesiredSecret.builder("kyma-system", "sap-btp-manager")
          .runtime(row.getString("runtime_id"))
          .data("clientid", decrypt(credentials.get("clientid")))
          .data("clientsecret", decrypt(credentials.get("clientsecret")))
          .data("sm_url", credentials.get("sm_url").requiredText())
          .data("tokenurl", credentials.get("url").requiredText())
          .data("cluster_id", operation.get("sm_cluster_id").text())
          .label("app.kubernetes.io/managed-by", BROKER)
          .label("app.kubernetes.io/watched-by", BROKER)
          .annotation("Warning", "This secret is generated. Do not edit!")
          .detail(SHOOT, operation.get("shoot_name").text())
          .build();
    } catch (BadRow e) {
      return DesiredSecret.invalid(String.valueOf(e.getMessage()));
    }
  }

  private String decrypt(Node node) throws BadRow {
    try {
      return cipher.decrypt(node.requiredText());
    } catch (IllegalArgumentException e) {
      throw new BadRow(node.path() + ": " + e.getMessage());
    }
  }

  /** Its message names a place, and never what is there. */
  private static final class BadRow extends Exception {
    private static final long serialVersionUID = 1L;

    BadRow(String message) {
      super(message);
    }
  }

  private record Node(String path, @Nullable JsonElement value) {
    static Node parse(String column, @Nullable String json) throws BadRow {
      try {
        return new Node(column, GSON.fromJson(json, JsonElement.class));
      } catch (JsonParseException e) {
        throw new BadRow(column + " is not valid JSON");
      }
    }

    boolean isAbsent() {
      return value == null || value.isJsonNull();
    }

    Node get(String key) throws BadRow {
      if (!isAbsent() && !(value instanceof JsonObject)) {
        throw new BadRow(path + " is not an object");
      }
      return new Node(
          path + "." + key, value instanceof JsonObject object ? object.get(key) : null);
    }

    String text() throws BadRow {
      if (value instanceof JsonPrimitive primitive && primitive.isString()) {
        return primitive.getAsString();
      }
      if (!isAbsent()) {
        throw new BadRow(path + " is not text");
      }
      return "";
    }

    /** A working Secret must not be overwritten with half a credential. */
    String requiredText() throws BadRow {
      if (text().isEmpty()) {
        throw new BadRow(path + " is missing or empty");
      }
      return text();
    }
  }
}
