package dev.rtb.webhook.servlet;

import dev.rtb.webhook.AdmissionHandler;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;

/**
 * Answers POSTs with an {@link AdmissionHandler}, which a {@code Manager} must be running.
 *
 * <p>The handler bounds the memory of bodies and the time of mutators. TLS, connection limits, read
 * timeouts and draining are the container's.
 */
public final class AdmissionServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private final transient AdmissionHandler handler;

  /** Makes a servlet to be added to the container as an instance. */
  public AdmissionServlet(AdmissionHandler handler) {
    this.handler = Objects.requireNonNull(handler, "handler");
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    AdmissionHandler.Response answer =
        handler.handle(
            request.getInputStream(), request.getContentLengthLong(), request.getQueryString());
    response.setStatus(answer.status());
    response.setContentType(answer.contentType());
    response.setContentLength(answer.body().length);
    response.getOutputStream().write(answer.body());
  }
}
