package dev.weir.inbound;

import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;

/** The embedded containers that the contract runs against. */
public final class ServerLibraries {
  static final Libraries TOMCAT_6 =
      Libraries.of("org.apache.tomcat:catalina:6.0.53", "org.apache.tomcat:coyote:6.0.53");
  static final Libraries TOMCAT_7 =
      Libraries.of(
          "org.apache.tomcat.embed:tomcat-embed-core:7.0.109",
          "org.apache.tomcat.embed:tomcat-embed-logging-juli:7.0.109");
  static final Libraries TOMCAT_8 =
      Libraries.of("org.apache.tomcat.embed:tomcat-embed-core:8.5.100");
  static final Libraries TOMCAT_10 =
      Libraries.of("org.apache.tomcat.embed:tomcat-embed-core:10.1.62");
  public static final Libraries TOMCAT_9 =
      Libraries.of("org.apache.tomcat.embed:tomcat-embed-core");
  static final Libraries TOMCAT_11 =
      Libraries.of("org.apache.tomcat.embed:tomcat-embed-core:11.0.30");
  static final Libraries JETTY_9 = Libraries.of("org.eclipse.jetty:jetty-servlet");
  static final Libraries JETTY_12 =
      Libraries.of("org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.15");
  static final Libraries UNDERTOW_JAVAX = Libraries.of("io.undertow:undertow-servlet");
  static final Libraries UNDERTOW_JAKARTA =
      Libraries.of("io.undertow:undertow-servlet:2.3.27.Final");

  /** The fixtures, relocated from {@code javax} to {@code jakarta} by the build. */
  public static final Libraries JAKARTA =
      Libraries.ofPaths(Jvm.PROJECT_ROOT.resolve("agent-tests/target/jakarta-fixtures.jar"));

  private ServerLibraries() {}
}
