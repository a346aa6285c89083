package dev.weir.outbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.outbound.ClientLibraries.APACHE;
import static dev.weir.outbound.ClientLibraries.OKHTTP_3_14;
import static dev.weir.outbound.ClientLibraries.OKHTTP_4;
import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.apache.Apache3;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.MinimizableApache4;
import com.example.fixture.outbound.apache.MinimizableApache5;
import com.example.fixture.outbound.okhttp3.NameCollisionClient;
import dev.weir.harness.FatJar;
import dev.weir.harness.Jdk;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Tests clients that are relocated in a fat jar. {@link RelocatedClientMatrixIT} runs the contract
 * on the remaining clients.
 */
class RelocatedClientsIT {
  static final Map<String, String> SHADED_RELOCATIONS =
      Map.of(
          "org.apache.http", "com.acme.shaded.org.apache.http",
          "org.apache.hc", "com.acme.shaded.org.apache.hc",
          "org.apache.commons.httpclient", "com.acme.shaded.org.apache.commons.httpclient",
          "okhttp3", "com.acme.shaded.okhttp3",
          "okio", "com.acme.shaded.okio",
          "kotlin", "com.acme.shaded.kotlin");

  @Nested
  class OkHttp4 extends ClientContract {
    OkHttp4() {
      super(
          ClientSetup.of(
              BlockingOkHttp.class, Jdk.JDK_17, FatJar.of(SHADED_RELOCATIONS, OKHTTP_4)));
    }
  }

  /**
   * Each fixture is on the class path twice: unchanged, and as a {@link #getRelocatedName relocated
   * copy} that uses the relocated library.
   */
  @Nested
  class MinimizedWithOriginals extends ClientSuite {
    static final List<Class<?>> CLIENTS =
        List.of(
            Apache3.class,
            MinimizableApache4.class,
            MinimizableApache5.class,
            BlockingOkHttp.class);

    static final FatJar RELOCATED_COPIES =
        FatJar.of(
                Map.of(
                    "org.apache.http", "com.acme.thirdparty.apache.http",
                    "org.apache.hc", "acme.org.apache.hc",
                    "org.apache.commons.httpclient", "com.acme.http_31",
                    "okhttp3", "com.acme.libs.okhttp",
                    "com.example.fixture.outbound.apache.", "com.example.fixture.outbound.twin.",
                    "com.example.fixture.outbound.Blocking", "com.example.fixture.outbound.Twin"),
                APACHE,
                OKHTTP_3_14)
            .minimizedFor(CLIENTS.toArray(Class<?>[]::new));

    MinimizedWithOriginals() {
      super(
          ClientSetup.of(Apache4.class, Jdk.JDK_8, COMMON, APACHE, OKHTTP_3_14, RELOCATED_COPIES));
    }

    @ParameterizedTest
    @FieldSource("CLIENTS")
    void bothCopiesShareOneLimitAndFallBack(Class<?> clientClass) throws Exception {
      loadOutboundRule(STATIC_FALLBACK + "limit = 2/day");

      for (String body : List.of("answer", "spare")) {
        assertThat(sendGet(getRelocatedName(clientClass), server.getUrl("/ok")).body)
            .isEqualTo(body);
        assertThat(sendGet(clientClass.getName(), server.getUrl("/ok")).body).isEqualTo(body);
      }
    }

    @ParameterizedTest
    @FieldSource("CLIENTS")
    void appliesTimeoutAndRetry(Class<?> clientClass) throws Exception {
      loadOutboundRule("timeout = 300ms, retry { attempts = 10, backoff = 1ms }");

      assertThat(
              sendGet(getRelocatedName(clientClass), server.stubResponses(HANG, UNAVAILABLE, OK))
                  .body)
          .isEqualTo("answer");
      assertClientDisconnects();
    }

    @ParameterizedTest
    @FieldSource("CLIENTS")
    void backupReceivesRequestBody(Class<?> clientClass) throws Exception {
      try (StubServer backup = createServer()) {
        loadOutboundRule("limit = 0/s, fallback { url = \"" + backup.getUrl("") + "\" }");
        backup.stubResponses(OK);

        app.send(
            getRelocatedName(clientClass), new ClientRequest("POST", server.stubResponses(OK)));

        assertThat(backup.getRequests())
            .map(RecordedRequest::body)
            .containsExactly(ClientRequest.BODY);
      }
    }

    @Test
    void lastGoodDoesNotTrustPackageThatAppMayShare() throws Exception {
      loadOutboundRule(LAST_GOOD_FALLBACK);
      String url = server.stubResponses(OK, UNAVAILABLE, OK, UNAVAILABLE);

      sendGet(getRelocatedName(MinimizableApache4.class), url);
      assertThat(sendGet(getRelocatedName(MinimizableApache4.class), url).body).isEqualTo("answer");
      sendGet(getRelocatedName(Apache3.class), url);
      assertThat(sendGet(getRelocatedName(Apache3.class), url).body).isEqualTo("busy");
      assertThat(log.awaitEntry("last-good caches no responses")).contains("com.acme.http_31");
    }

    @Test
    void doesNotWeaveUnrelatedClassWithClientName() throws Exception {
      loadOutboundRule("limit = 0/s");

      assertThat(sendGet(NameCollisionClient.class.getName(), server.getUrl("/ok")).body)
          .isEqualTo("untouched");
    }

    private String getRelocatedName(Class<?> fixture) {
      return fixture.getName().replace(".apache.", ".twin.").replace("Blocking", "Twin");
    }

    private ClientResponse sendGet(String clientName, String url) throws Exception {
      return app.send(clientName, new ClientRequest("GET", url));
    }
  }
}
