package dev.rtb.samples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import org.junit.jupiter.api.Test;

class MountsTest {
  private final Mounts mounts = new Mounts("bundle", "client", "https://etcd.example/metrics");
  private final JsonObject pod =
      JsonParser.parseString(
              """
              {"volumes": [{"name": "etcd-ca", "secret": {"secretName": "own"}}],
               "containers": [{"name": "sensor",
                 "env": [{"name": "ETCD_CA_FILE", "value": "/own/ca.crt"}],
                 "volumeMounts": [{"name": "etcd-ca", "mountPath": "/own"}]}]}""")
          .getAsJsonObject();

  @Test
  void withNoCopiesAUsersOwnEtcdSettingsStay() {
    JsonObject before = pod.deepCopy();
    mounts.set(pod, false);
    assertThat(pod).isEqualTo(before);
  }

  @Test
  void whatWasAddedUnderEarlierFlagsIsTakenAway() {
    new Mounts("old-bundle", "old-client", "https://old.example").set(pod, true);
    mounts.set(pod, false);
    assertThat(pod.toString()).doesNotContain("etcd", "ETCD", "old");
  }
}
