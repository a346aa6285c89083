package dev.weir.outbound;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.servlet.GenericServlet;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletRequest;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;

/** A cleartext HTTP/2 (h2c) server that blocks requests until {@link #releaseAll} is called. */
final class Http2StubServer implements AutoCloseable {
  /** The only path that does not block. A client can use it to upgrade from HTTP/1.1. */
  static final String IMMEDIATE_PATH = "/at-once";

  /**
   * Blocks until the server is closed, because Tomcat may drop the connection when it responds on a
   * stream that was reset.
   */
  static final String HANGING_PATH = "/never";

  private static final Logger TOMCAT_LOGGER = Logger.getLogger("org.apache");

  private final Tomcat tomcat = new Tomcat();
  private final List<Integer> clientPorts = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  Http2StubServer(Path directory) throws LifecycleException {
    TOMCAT_LOGGER.setLevel(Level.SEVERE);
    tomcat.setBaseDir(directory.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.getConnector().addUpgradeProtocol(new Http2Protocol());
    Tomcat.addServlet(tomcat.addContext("", null), "held", new BlockingServlet()).addMapping("/*");
    tomcat.start();
  }

  String getUrl(String path) {
    return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + path;
  }

  /** Returns the client's port for each request received. */
  List<Integer> getClientPorts() {
    return clientPorts;
  }

  void releaseAll() {
    released.complete(null);
  }

  @Override
  public void close() throws LifecycleException {
    releaseAll();
    closed.complete(null);
    tomcat.stop();
    tomcat.destroy();
  }

  private final class BlockingServlet extends GenericServlet {
    private static final long serialVersionUID = 1;

    @Override
    public void service(ServletRequest request, ServletResponse response) {
      clientPorts.add(request.getRemotePort());
      String path = ((HttpServletRequest) request).getRequestURI();
      if (!path.equals(IMMEDIATE_PATH)) {
        (path.equals(HANGING_PATH) ? closed : released).join();
      }
    }
  }
}
