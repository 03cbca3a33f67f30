package dev.rtb.samples.support;

import com.google.common.net.HostAndPort;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * Where a listener binds: {@code :8080}, {@code 127.0.0.1:8080} or {@code [::1]:8080}.
 *
 * @param socket empty for {@code 0}, which switches the listener off
 */
public record BindAddress(Optional<InetSocketAddress> socket) {

  /**
   * Parses an address.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static BindAddress parse(String text) {
    if (text.equals("0")) {
      return new BindAddress(Optional.empty());
    }
    HostAndPort parsed;
    try {
      parsed = HostAndPort.fromString(text);
    } catch (IllegalArgumentException e) {
      throw malformed(text);
    }
    if (!parsed.hasPort()) {
      throw malformed(text);
    }
    var socket =
        parsed.getHost().isEmpty()
            ? new InetSocketAddress(parsed.getPort())
            : new InetSocketAddress(parsed.getHost(), parsed.getPort());
    if (socket.isUnresolved()) {
      throw new IllegalArgumentException("cannot resolve the host of \"" + text + '"');
    }
    return new BindAddress(Optional.of(socket));
  }

  private static IllegalArgumentException malformed(String text) {
    return new IllegalArgumentException(
        '"' + text + "\" is not an address; write :PORT or HOST:PORT, or 0 for none");
  }
}
