package dev.weir.bench;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/**
 * A Tomcat that loads every class of a {@link LargeAppJar} before it starts. A request for {@link
 * #FIND_PATH} calls the last class's {@code findMethod} method, and returns 429 if that throws.
 */
public final class LargeServer extends HttpServlet {
  static final int CLASS_COUNT = 20_000;
  static final int CLASSES_PER_PACKAGE = 100;
  static final String FIND_PATH = "/find";

  /** The system property that holds the jar's path. */
  static final String JAR_PROPERTY = "bench.jar";

  private static final long serialVersionUID = 1;

  private final transient Method findMethod;

  private LargeServer(Method findMethod) {
    this.findMethod = findMethod;
  }

  static String getServiceClassName(int index) {
    return "com.example.large.part" + index / CLASSES_PER_PACKAGE + ".Service" + index;
  }

  public static void main(String[] args) throws Exception {
    var loader =
        new URLClassLoader(new URL[] {Path.of(System.getProperty(JAR_PROPERTY)).toUri().toURL()});
    Class<?> lastClass = null;
    for (int i = 0; i < CLASS_COUNT; i++) {
      lastClass = Class.forName(getServiceClassName(i), true, loader);
    }
    OkServer.runServer(new LargeServer(lastClass.getMethod("find")));
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      if (request.getRequestURI().equals(FIND_PATH)) {
        findMethod.invoke(null);
      }
    } catch (InvocationTargetException e) {
      // A rule rejected the call.
      response.setStatus(429);
    } catch (IllegalAccessException e) {
      throw new ServletException(e);
    }
  }
}
