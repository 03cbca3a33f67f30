package dev.rtb.samples.bootstrapper.kyma;

import java.time.Duration;
import java.util.Optional;

/** What a Kyma config says about the pull Secret. Only the first generation says anything. */
public record KymaSettings(
    Optional<String> imagePullSecretName,
    Optional<String> imagePullSecretNamespace,
    Optional<Duration> secretSyncInterval) {}
