package dev.weir.bench;

import java.io.IOException;
import java.util.Locale;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.servlet.Filter;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** An embedded Tomcat that responds to every request with "ok". */
public final class OkServer {
  static final String NAME = "tomcat";

  private OkServer() {}

  /** Returns the path that the rule at {@code index} matches. */
  static String getServicePath(int index) {
    return String.format(Locale.ROOT, "/api/service%04d", index);
  }

  public static void main(String[] args) throws LifecycleException {
    runServer(new OkServlet());
  }

  static void runServer(HttpServlet servlet, Filter... filters) throws LifecycleException {
    Logger.getLogger("").setLevel(Level.WARNING);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(System.getProperty("java.io.tmpdir"));
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("maxKeepAliveRequests", "-1");
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "app", servlet).addMapping("/*");
    for (Filter filter : filters) {
      FilterDef definition = new FilterDef();
      definition.setFilterName(filter.getClass().getName());
      definition.setFilter(filter);
      context.addFilterDef(definition);
      FilterMap mapping = new FilterMap();
      mapping.setFilterName(definition.getFilterName());
      mapping.addURLPattern("/*");
      context.addFilterMap(mapping);
    }
    tomcat.start();
    System.out.println(NAME + " listening on http://127.0.0.1:" + connector.getLocalPort());
    tomcat.getServer().await();
  }

  static final class OkServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final byte[] BODY = {'o', 'k'};

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.setContentType("text/plain");
      response.getOutputStream().write(BODY);
    }
  }
}
