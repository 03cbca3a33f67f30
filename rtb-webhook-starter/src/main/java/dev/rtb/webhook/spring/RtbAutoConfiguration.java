package dev.rtb.webhook.spring;

import dev.rtb.api.PodMutator;
import dev.rtb.cluster.Cluster;
import dev.rtb.manager.Component;
import dev.rtb.manager.Manager;
import dev.rtb.pipeline.Pipeline;
import dev.rtb.webhook.AdmissionCallback;
import dev.rtb.webhook.WebhookServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ResourceLoader;

/**
 * Runs a {@link WebhookServer}, on a port of its own, from the {@code rtb.*} properties.
 *
 * <p>It uses the application's {@link PodMutator} beans, its {@link AdmissionCallback} and its
 * {@link MeterRegistry}, and runs its {@link Component} beans too. A {@link Cluster}, {@link
 * Pipeline} or {@link WebhookServer} bean takes the place of the one made here. It does nothing if
 * the application has a {@link Manager} bean, or {@code rtb.enabled} is false. With Actuator it
 * adds the health indicators {@code rtbReadiness} and {@code rtbLiveness}.
 */
@AutoConfiguration
// Not ConditionalOnBooleanProperty: Boot before 3.5 lacks it, and would ignore the switch.
@ConditionalOnProperty(name = "rtb.enabled", havingValue = "true", matchIfMissing = true)
@ConditionalOnMissingBean(Manager.class)
@EnableConfigurationProperties(RtbProperties.class)
public final class RtbAutoConfiguration {
  RtbAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  Cluster rtbCluster(RtbProperties properties) {
    return Assembly.given(properties.kubeconfig())
        .map(file -> Cluster.fromKubeconfig(Path.of(file)))
        .orElseGet(Cluster::fromEnvironment);
  }

  @Bean
  @ConditionalOnMissingBean
  Pipeline rtbPipeline(
      RtbProperties properties,
      Cluster cluster,
      ResourceLoader resources,
      ObjectProvider<PodMutator> mutators)
      throws IOException {
    var assembly = new Assembly(properties, cluster);
    Pipeline.Builder builder = Pipeline.builder(assembly.config(resources)).scope(assembly.scope());
    mutators.forEach(builder::mutator);
    return builder.build();
  }

  @Bean
  @ConditionalOnMissingBean
  WebhookServer rtbWebhook(
      RtbProperties properties,
      Cluster cluster,
      Pipeline pipeline,
      ObjectProvider<AdmissionCallback> callback) {
    WebhookServer.Builder builder = new Assembly(properties, cluster).server(pipeline);
    callback.ifAvailable(builder::callback);
    return builder.build();
  }

  @Bean
  ManagerLifecycle rtbLifecycle(
      RtbProperties properties,
      Cluster cluster,
      WebhookServer webhook,
      ObjectProvider<Component> components,
      ObjectProvider<MeterRegistry> meters) {
    return new ManagerLifecycle(
        () -> {
          Manager.Builder builder = Manager.builder(cluster);
          meters.ifUnique(builder::meters);
          // The webhook comes last, so that what its callback uses outlives its drain.
          components.orderedStream().filter(other -> other != webhook).forEach(builder::add);
          return builder.add(webhook).build();
        },
        properties.startupWait());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  @ConditionalOnMissingBean(Manager.class)
  static final class Indicators {
    @Bean
    HealthIndicator rtbReadinessHealthIndicator(ManagerLifecycle lifecycle) {
      return () -> describe(lifecycle.readiness(), Status.OUT_OF_SERVICE);
    }

    @Bean
    HealthIndicator rtbLivenessHealthIndicator(ManagerLifecycle lifecycle) {
      return () -> describe(lifecycle.liveness(), Status.DOWN);
    }

    private static Health describe(Manager.Health health, Status whenFailing) {
      return Health.status(health.ok() ? Status.UP : whenFailing)
          .withDetails(health.warnings())
          .withDetails(health.problems())
          .build();
    }
  }
}
