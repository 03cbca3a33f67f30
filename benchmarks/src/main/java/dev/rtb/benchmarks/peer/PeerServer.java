package dev.rtb.benchmarks.peer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Serves a contender on Jetty, tuned as RTB's own listener is. Its arguments are a port, a key
 * store, and for the precomputed answer the file that holds it.
 */
public final class PeerServer extends Handler.Abstract {
  /** The key store lives for one run, in a private directory. */
  public static final String STORE_PASSWORD = "benchmark";

  private interface Webhook {
    byte[] answer(byte[] review) throws IOException;
  }

  private final Webhook webhook;

  private PeerServer(Webhook webhook) {
    this.webhook = webhook;
  }

  public static void main(String[] args) throws Exception {
    var tls = new SslContextFactory.Server();
    tls.setKeyStorePath(args[1]);
    tls.setKeyStoreType("JKS");
    tls.setKeyStorePassword(STORE_PASSWORD);
    var ssl = new SslConnectionFactory(tls, "HTTP/1.1");
    ssl.setEnsureSecureRequestCustomizer(false);

    var http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setSendDateHeader(false);
    http.setHeaderCacheSize(0);
    http.setUseInputDirectByteBuffers(false);
    http.setUseOutputDirectByteBuffers(false);

    var server = new Server(new QueuedThreadPool(33, 3));
    var connector = new ServerConnector(server, 0, 1, ssl, new HttpConnectionFactory(http));
    connector.setHost("127.0.0.1");
    connector.setPort(Integer.parseInt(args[0]));
    connector.setIdleTimeout(120_000);
    server.addConnector(connector);
    server.setHandler(
        new PeerServer(
            args.length > 2
                ? new PrecomputedAnswer(Files.readAllBytes(Path.of(args[2])))::answer
                : new JosdkWebhook()::answer));
    server.start();
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws IOException {
    byte[] review = new byte[Math.toIntExact(request.getLength())];
    Content.Source.asInputStream(request).readNBytes(review, 0, review.length);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json");
    response.write(true, ByteBuffer.wrap(webhook.answer(review)), done);
    return true;
  }
}
