package dev.weir.outbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.outbound.ClientLibraries.APACHE;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.apache.Apache3;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.LegacyApache4;
import dev.weir.harness.Jdk;
import java.util.List;

/** Base class of tests that use several of Apache's clients in one JVM. */
abstract class ApacheSuite extends ClientSuite {
  static final List<Class<?>> ALL_CLIENTS =
      List.of(
          Apache3.class,
          LegacyApache4.class,
          Apache4.class,
          Apache5.class,
          AsyncApache4.class,
          AsyncApache5.class);

  static final String LARGE_BODY = "0123456789".repeat(30_000);

  ApacheSuite() {
    super(ClientSetup.of(Apache4.class, Jdk.JDK_25, COMMON, APACHE));
  }

  ClientResponse sendGet(Class<?> clientClass, String url) throws Exception {
    return app.send(clientClass.getName(), new ClientRequest("GET", url));
  }

  ClientFailure sendGetExpectingFailure(Class<?> clientClass, String url) {
    return assertThrows(ClientFailure.class, () -> sendGet(clientClass, url));
  }
}
