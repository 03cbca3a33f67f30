package dev.rtb.benchmarks;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpTester;
import org.eclipse.jetty.util.BufferUtil;

/**
 * One blocking connection to a loopback port. The client shares the cores with what it measures, so
 * it has no threads of its own, and sends requests that were encoded beforehand.
 */
final class Https implements AutoCloseable {
  private final Socket socket;
  private final HttpTester.Input input;

  Https(SSLContext trust, int port) throws IOException {
    socket = trust.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(120_000);
    input = HttpTester.from(socket.getInputStream());
  }

  static SSLContext trusting(byte[] pem) throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    var certificates = CertificateFactory.getInstance("X.509");
    for (Certificate authority : certificates.generateCertificates(new ByteArrayInputStream(pem))) {
      store.setCertificateEntry("ca-" + store.size(), authority);
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** Encodes a request. An empty token sends none. */
  static byte[] request(String method, String uri, String token, byte[] json) {
    HttpTester.Request request = HttpTester.newRequest();
    request.setMethod(method);
    request.setURI(uri);
    request.put(HttpHeader.HOST, "127.0.0.1");
    request.put(HttpHeader.CONTENT_TYPE, "application/json");
    if (!token.isEmpty()) {
      request.put(HttpHeader.AUTHORIZATION, "Bearer " + token);
    }
    request.setContent(json);
    return BufferUtil.toArray(request.generate());
  }

  /** Returns the answer's body, and throws unless it is a success. */
  byte[] send(byte[] request) throws IOException {
    socket.getOutputStream().write(request);
    HttpTester.Response response = HttpTester.parseResponse(input);
    if (response == null) {
      throw new IOException("port " + socket.getPort() + " closed the connection");
    }
    if (response.getStatus() / 100 != 2) {
      throw new IOException(response.getStatus() + " " + response.getContent());
    }
    return response.getContentBytes();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
