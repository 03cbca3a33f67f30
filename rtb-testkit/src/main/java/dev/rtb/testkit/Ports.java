package dev.rtb.testkit;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Picks the API server's port. */
final class Ports {
  private Ports() {}

  /**
   * A free port below the range that the kernel hands out, so that no outgoing connection takes it
   * while the API server is stopped.
   */
  static int free() throws IOException {
    for (int attempt = 1; ; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
      try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        if (attempt == 100) {
          throw taken;
        }
      }
    }
  }
}
