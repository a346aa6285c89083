package dev.weir.outbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.outbound.ClientLibraries.APACHE;
import static dev.weir.outbound.ClientLibraries.OLD_APACHE;

import com.example.fixture.outbound.Client;
import com.example.fixture.outbound.apache.Apache3;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.Http2Apache5;
import com.example.fixture.outbound.apache.LegacyApache4;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the outbound contract once on each of Apache's clients. {@link ApacheMatrixIT} runs the
 * remaining combinations.
 */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class ApacheIT {
  static ClientSetup createSetup(Class<? extends Client> client, Jdk jdk, Libraries library) {
    return ClientSetup.of(client, jdk, COMMON, library)
        .withSkippedTest(
            "lastGoodDoesNotCacheRedirectedRequestWithCookieStore",
            "the cache key includes the entire cookie store, regardless of the redirect target");
  }

  static ClientSetup createV3Setup(Jdk jdk, Libraries library) {
    return createSetup(Apache3.class, jdk, library)
        .withSkippedTest(
            "doesNotRetryPostWhenConnectToRedirectTargetFails",
            "HttpClient 3 does not follow redirects of a POST");
  }

  /** Runs first, because it must use the clients of the shared JVM before any rule is loaded. */
  @Nested
  @Order(1)
  class Features extends ApacheFeatureContract {}

  @Nested
  class LastGood extends ApacheLastGoodContract {}

  @Nested
  class Entities extends ApacheEntityContract {}

  @Nested
  class Consumers extends ApacheStreamingContract {}

  @Nested
  class FeaturesOfAsyncV5 extends AsyncApache5FeatureContract {}

  @Nested
  class Http2OfV56 extends ApacheHttp2Contract {
    Http2OfV56() {
      super(Jdk.JDK_17, APACHE);
    }

    @ParameterizedTest
    @ValueSource(
        classes = {
          Http2Apache5.Standard.class,
          Http2Apache5.SharingPool.class,
          Http2Apache5.MinimalSharingPool.class
        })
    void timeoutOnReusedConnectionLeavesOtherStreamsRunning(Class<?> clientClass) throws Exception {
      assertOtherStreamSurvives(clientClass, true);
    }
  }

  @Nested
  class V31OnJdk8 extends ClientContract {
    V31OnJdk8() {
      super(createV3Setup(Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class V42OnJdk8 extends ClientContract {
    V42OnJdk8() {
      super(createSetup(LegacyApache4.class, Jdk.JDK_8, OLD_APACHE));
    }
  }

  @Nested
  class V45OverTlsOnJdk8 extends ClientContract {
    V45OverTlsOnJdk8() {
      super(createSetup(Apache4.class, Jdk.JDK_8, APACHE).withTls());
    }
  }

  @Nested
  class AsyncV41OnJdk8 extends AsyncClientContract {
    AsyncV41OnJdk8() {
      super(createSetup(AsyncApache4.class, Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class V56OnJdk17 extends ClientContract {
    V56OnJdk17() {
      super(createSetup(Apache5.class, Jdk.JDK_17, APACHE));
    }
  }

  @Nested
  class AsyncV56OverTlsOnJdk17 extends AsyncClientContract {
    AsyncV56OverTlsOnJdk17() {
      super(createSetup(AsyncApache5.class, Jdk.JDK_17, APACHE).withTls());
    }
  }
}
