package dev.rtb.webhook;

import dev.rtb.manager.Component;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** The registration of a handler in another server, of whose certificate only the CA is known. */
final class HostRegistration {
  private final WebhookSpec spec;
  private final Path caBundle;
  private List<X509Certificate> authorities;

  HostRegistration(WebhookSpec spec, Path caBundle) {
    this.spec = spec;
    this.caBundle = caBundle;
    this.authorities = read(caBundle);
  }

  void start(Component.Context context) {
    var registrar = new Registrar(context, spec, Tls.Timing.DEFAULT);
    var upkeep = new Upkeep();
    var registered = new AtomicBoolean();
    context.readiness(
        "registration",
        () ->
            registered.get()
                ? Optional.empty()
                : upkeep.problem().or(() -> Optional.of("not registered yet")));
    upkeep.start(
        context,
        Tls.Timing.DEFAULT.checkEvery(),
        problems -> {
          Upkeep.step(problems, () -> authorities = read(caBundle));
          if (Upkeep.step(problems, registrar::read)
              && Upkeep.step(problems, () -> registrar.publish(authorities, true))) {
            registered.set(true);
          }
        });
  }

  private static List<X509Certificate> read(Path file) {
    return Pem.certificates(file.toString(), MountedFiles.read(file));
  }
}
