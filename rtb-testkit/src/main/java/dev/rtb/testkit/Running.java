package dev.rtb.testkit;

import com.google.common.io.Closer;
import dev.rtb.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A control plane that has started. */
record Running(Scratch scratch, Backend backend, Admin admin, Path kubeconfig, Cluster cluster) {

  /** Leaves nothing behind if it fails. */
  static Running start(Options options, Backends backends, Consumer<String> progress)
      throws IOException {
    Closer undo = Closer.create();
    try {
      var scratch = new Scratch();
      undo.register(scratch::close);
      Backend backend = backends.choose(options, scratch, progress);
      undo.register(backend::close);
      Admin admin = backend.start();
      admin.createNamespace("default");
      Path kubeconfig = scratch.write("kubeconfig", admin.kubeconfig());
      progress.accept("The API server is ready at " + admin.url());
      return new Running(scratch, backend, admin, kubeconfig, Cluster.fromKubeconfig(kubeconfig));
    } catch (IOException | RuntimeException e) {
      undo.close();
      throw e;
    }
  }

  void close() throws IOException {
    try (scratch;
        backend) {
      cluster.close();
    }
  }
}
