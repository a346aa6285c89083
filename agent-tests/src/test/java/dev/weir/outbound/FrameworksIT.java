package dev.weir.outbound;

import static dev.weir.harness.ForkedApp.TEST_CLASSES;
import static dev.weir.outbound.ClientLibraries.FEIGN;
import static dev.weir.outbound.ClientLibraries.SPRING_WEB;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.FeignClient;
import com.example.fixture.outbound.SoapClient;
import com.example.fixture.outbound.SpringClients;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Frameworks have no adapters: they are guarded through their underlying HTTP clients. */
class FrameworksIT {
  abstract static class FrameworkContract extends ClientSuite {
    FrameworkContract(ClientSetup setup) {
      super(setup);
    }

    /** Returns a response body that the framework decodes to {@code text}. */
    String encodeBody(String text) {
      return text;
    }

    String getRetrySettings() {
      return THREE_ATTEMPTS;
    }

    StubResponse createTextResponse(int status, String text) {
      return respondWith(status, encodeBody(text), "Content-Type: text/xml");
    }

    @Test
    void countsCallWithRedirectsOnce() throws Exception {
      String name = loadOutboundRule("limit = 2/day, concurrency = 1");
      StubResponse redirect = respondWith(302, "", "Location: " + server.getUrl("/script/moved"));
      String url =
          server.stubResponses(
              redirect, createTextResponse(200, "one"), redirect, createTextResponse(200, "two"));

      assertThat(send("GET", url).body).isEqualTo("one");
      assertThat(send("GET", url).body).isEqualTo("two");

      assertThat(sendExpectingFailure("GET", url))
          .hasMessageContaining("rule '" + name + "' rejected");
      assertThat(server.getRequests()).hasSize(4);
    }

    @Test
    void timeoutIsWrappedInFrameworkException() throws Exception {
      String name = loadOutboundRule("timeout = 200ms");

      assertThat(sendExpectingFailure("GET", server.stubResponses(StubResponse.HANG)))
          .satisfies(this::assertIsTimeout)
          .hasMessageContaining("rule '" + name + "' stopped the call");

      assertClientDisconnects();
      assertThat(server.getRequests()).hasSizeLessThan(2);
    }

    @Test
    void retryIsTransparentToApp() throws Exception {
      loadOutboundRule(getRetrySettings());
      String url =
          server.stubResponses(UNAVAILABLE, UNAVAILABLE, createTextResponse(200, "at last"));

      assertThat(send("GET", url).body).isEqualTo("at last");
      assertThat(server.getRequests()).hasSize(3);
    }

    @Test
    void countsPostOnceAndNeverRetriesIt() throws Exception {
      loadOutboundRule(
          THREE_ATTEMPTS + "limit = 2/day, concurrency = 1, fallback { status = 200, body = x }");
      String url = server.stubResponses(UNAVAILABLE, createTextResponse(200, "ordered"));

      assertThat(sendExpectingFailure("POST", url)).hasMessageContaining("503");
      assertThat(send("POST", url).body).isEqualTo("ordered");

      assertThat(server.getRequests()).hasSize(2).noneMatch(post -> post.body().isEmpty());
    }

    @Test
    void frameworkDecodesFallbackLikeServerResponse() throws Exception {
      String fallback =
          "read-only = true\nfallback { status = 200, content-type = \"text/xml\", body = \"%s\" }\n"
              .formatted(encodeBody("spare"));
      loadOutboundRule(getRetrySettings() + fallback);
      assertThat(send("GET", server.stubResponses(UNAVAILABLE)).body).isEqualTo("spare");
      assertThat(server.getRequests()).hasSize(3);

      loadOutboundRule(fallback + "limit = 0/s");
      assertThat(send("GET", server.stubResponses(StubResponse.OK)).body).isEqualTo("spare");
      assertThat(server.getRequests()).isEmpty();
    }
  }

  @Nested
  class RestTemplate extends FrameworkContract {
    RestTemplate() {
      super(
          ClientSetup.of(
              SpringClients.WithRestTemplate.class, Jdk.JDK_25, SPRING_WEB, TEST_CLASSES));
    }
  }

  @Nested
  class RestClient extends FrameworkContract {
    RestClient() {
      super(
          ClientSetup.of(SpringClients.WithRestClient.class, Jdk.JDK_25, SPRING_WEB, TEST_CLASSES));
    }
  }

  @Nested
  class Feign extends FrameworkContract {
    Feign() {
      super(ClientSetup.of(FeignClient.class, Jdk.JDK_8, FEIGN));
    }
  }

  @Nested
  class JaxWs extends FrameworkContract {
    JaxWs() {
      // JAX-WS needs no library. It lists FEIGN only to share that suite's JVM.
      super(ClientSetup.of(SoapClient.class, Jdk.JDK_8, FEIGN));
    }

    @Override
    String encodeBody(String text) {
      return wrapInEnvelope("<stock>" + text + "</stock>");
    }

    @Override
    String getRetrySettings() {
      return "retry { attempts = 3, backoff = 1ms, idempotent = true }\n";
    }

    @Test
    void doesNotCountSoapFaultAsFailure() throws Exception {
      loadOutboundRule(
          getRetrySettings() + "breaker { consecutive-failures = 1 }, fallback { status = 200 }");
      String soapFault =
          "<s:Fault><faultcode>s:Client</faultcode><faultstring>sold out</faultstring></s:Fault>";
      String url =
          server.stubResponses(
              respondWith(500, wrapInEnvelope(soapFault), "Content-Type: text/xml"));

      for (int i = 0; i < 3; i++) {
        ClientResponse response = send("POST", url);
        assertThat(response.status).isEqualTo(500);
        assertThat(response.body).isEqualTo("sold out");
      }
      assertThat(server.getRequests()).hasSize(3);
    }

    private static String wrapInEnvelope(String content) {
      return "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'><s:Body>"
          + content
          + "</s:Body></s:Envelope>";
    }
  }
}
