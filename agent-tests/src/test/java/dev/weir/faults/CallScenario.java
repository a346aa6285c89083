package dev.weir.faults;

import com.example.fixture.outbound.AsyncJdkClient;
import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingJdkClient;
import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.UrlConnectionClient;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache5;
import dev.weir.harness.Libraries;

/** A type of call that the fixture can make, and the rule target that matches it. */
enum CallScenario {
  METHOD("method", "method", "com.example.fixture.faults.GuardedMethods.runSync*"),
  FUTURE("future", "method", "com.example.fixture.faults.GuardedMethods.runAsync"),
  STATEMENT("statement", "jdbc", "jdbc:h2:mem:jobs"),
  CONNECTION("connection", "jdbc", "jdbc:h2:mem:logins"),
  JDK_SERVER("/jdk/now"),
  ASYNC_JDK_SERVER("/jdk/later"),
  SERVLET("/tomcat/now"),
  ASYNC_SERVLET("/tomcat/later"),
  URL_CONNECTION(UrlConnectionClient.class),
  JDK_CLIENT(BlockingJdkClient.class),
  ASYNC_JDK_CLIENT(AsyncJdkClient.class),
  OKHTTP(BlockingOkHttp.class),
  ASYNC_OKHTTP(AsyncOkHttp.class),
  APACHE(Apache5.class),
  ASYNC_APACHE(AsyncApache5.class);

  static final Libraries LIBRARIES =
      Libraries.of(
          "com.h2database:h2",
          "org.slf4j:slf4j-jdk14",
          "org.apache.tomcat.embed:tomcat-embed-core",
          "com.squareup.okhttp3:okhttp",
          "org.apache.httpcomponents.client5:httpclient5");

  final String callTypeName;
  final String targetKind;
  private final String pattern;

  CallScenario(String path) {
    this(path, "inbound", path);
  }

  CallScenario(Class<?> clientClass) {
    this(clientClass.getName(), "outbound", "127.0.0.1/upstream/" + clientClass.getSimpleName());
  }

  CallScenario(String callTypeName, String targetKind, String pattern) {
    this.callTypeName = callTypeName;
    this.targetKind = targetKind;
    this.pattern = pattern;
  }

  /** Returns the text of a rule that matches this type of call. */
  String formatRule(String name, String guardSettings) {
    return "%s {\n%s = \"%s\"\n%s%s\n}\n"
        .formatted(
            name, targetKind, pattern, this == CONNECTION ? "on = connect\n" : "", guardSettings);
  }
}
