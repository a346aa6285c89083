package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.LegacyApache4;
import java.io.ByteArrayOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests how {@code last-good} identifies the user of an Apache client, and which responses it
 * caches.
 */
abstract class ApacheLastGoodContract extends ApacheSuite {
  @ParameterizedTest
  @FieldSource("ALL_CLIENTS")
  void servesCachedResponseToSameSessionAndCredentials(Class<?> clientClass) throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url = stubUniqueUrl(StubResponse.BASIC_AUTH);
    ClientRequest annRequest = new ClientRequest("GET", url).withSession("ann").withUsername("ann");
    assertThat(app.send(clientClass.getName(), annRequest).body).isEqualTo("ann:secret");
    server.stubResponses(UNAVAILABLE);

    assertThat(app.send(clientClass.getName(), annRequest).body).isEqualTo("ann:secret");
    assertThat(app.send(clientClass.getName(), annRequest.withUsername("bob")).body)
        .isEqualTo("busy");
  }

  @Test
  void isolatesUsersOfClientLevelCookieStore() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String clientName = Apache4.SharedCookieStore.class.getName();
    ClientRequest request = new ClientRequest("GET", stubUniqueUrl(OK, UNAVAILABLE));
    app.send(clientName, request.withSession("ann"));

    assertThat(app.send(clientName, request.withSession("bob")).body).isEqualTo("busy");
    assertThat(app.send(clientName, request.withSession("ann")).body).isEqualTo("answer");
  }

  @Test
  void doesNotCacheResponseFetchedAfterSessionCookieChanged() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK + ", retry { attempts = 2, backoff = 1ms }");
    String clientName = Apache4.SharedCookieStore.class.getName();
    StubResponse sessionChangeResponse =
        respondWith(503, "busy", "Set-Cookie: session=bob; Path=/");
    ClientRequest annRequest =
        new ClientRequest("GET", stubUniqueUrl(sessionChangeResponse, OK, UNAVAILABLE))
            .withSession("ann");
    app.send(clientName, annRequest);
    assertThat(server.getRequests().get(1).getHeader("Cookie")).contains("bob");

    assertThat(app.send(clientName, annRequest).body).isEqualTo("busy");
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        LegacyApache4.Intercepted.class,
        Apache4.Intercepted.class,
        Apache5.Intercepted.class,
        AsyncApache4.Intercepted.class,
        AsyncApache5.Intercepted.class
      })
  void doesNotCacheForClientWithApplicationInterceptor(Class<?> clientClass) throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url = stubUniqueUrl(OK, UNAVAILABLE);
    sendGet(clientClass, url);

    assertThat(sendGet(clientClass, url).body).isEqualTo("busy");
    assertThat(log.awaitEntry("last-good caches no responses")).contains(clientClass.getName());
  }

  @ParameterizedTest
  @ValueSource(classes = {Apache4.class, Apache5.class, AsyncApache5.class})
  void cachesDecompressedResponse(Class<?> clientClass) throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    StubResponse compressed =
        (request, socket) -> {
          var bytes = new ByteArrayOutputStream();
          try (var gzip = new GZIPOutputStream(bytes)) {
            gzip.write(LARGE_BODY.getBytes(UTF_8));
          }
          StubResponse.writeText(
              socket,
              "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: "
                  + bytes.size()
                  + "\r\n\r\n");
          bytes.writeTo(socket.getOutputStream());
        };
    String url = stubUniqueUrl(compressed, UNAVAILABLE);
    sendGet(clientClass, url);

    ClientResponse response = sendGet(clientClass, url);

    assertThat(response.body).isEqualTo(LARGE_BODY);
    assertThat(response.getHeader("Content-Encoding")).isNull();
  }
}
