package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/**
 * The contract of a client with {@code CacheKeyCapability}: {@code last-good} serves a response
 * only to the caller that received it.
 */
interface CacheKeyContract extends FallbackContract {
  @Test
  default void lastGoodServesCachedResponseForSameRequest() throws Exception {
    String name = loadOutboundRule(LAST_GOOD_FALLBACK);
    String url =
        stubUniqueUrl(
            respondWith(200, "old"), respondWith(200, "good", "X-Try: good"), UNAVAILABLE);
    send("GET", url);
    assertThat(send("GET", url).getHeader("Weir-Fallback")).isNull();

    ClientResponse response = send("GET", url);

    assertThat(response.status).isEqualTo(200);
    assertThat(response.body).isEqualTo("good");
    assertThat(response.getHeader("X-Try")).isEqualTo("good");
    assertThat(response.getHeader("Weir-Fallback")).isEqualTo(name);
    assertThat(send("GET", url + "&other").body).isEqualTo("busy");
  }

  @Test
  default void lastGoodDoesNotCacheResponseClassifiedAsFailure() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK + ", failure { headers { X-Degraded = \"*\" } }");
    String url =
        stubUniqueUrl(
            respondWith(200, "good"), respondWith(200, "poor", "X-Degraded: yes"), UNAVAILABLE);

    for (int i = 0; i < 3; i++) {
      assertThat(send("GET", url).body).isEqualTo("good");
    }
    assertThat(getServer().getRequests()).hasSize(3);
  }

  @Test
  default void lastGoodIgnoresGetWithBody() throws Exception {
    assumeFalse(
        BlockingOkHttp.class.isAssignableFrom(getSetup().clientClass()),
        "OkHttp sends no GET with a body");
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url =
        stubUniqueUrl(respondWith(200, "public"), respondWith(200, "for ann"), UNAVAILABLE);
    send("GET", url);
    assertThat(send(new ClientRequest("GET", url).withBody("user=ann")).body).isEqualTo("for ann");

    assertThat(send(new ClientRequest("GET", url).withBody("user=bob")).body).isEqualTo("busy");
    assertThat(send(new ClientRequest("GET", url).withBody("user=ann")).body).isEqualTo("busy");
    assertThat(send("GET", url).body).isEqualTo("public");
  }

  @Test
  default void lastGoodDoesNotCacheResponseWithSetCookieOrNoStore() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);

    for (String header : List.of("Cache-Control: no-store", "Set-Cookie: a=b; Max-Age=0")) {
      String url = stubUniqueUrl(respondWith(200, "private", header), UNAVAILABLE);
      assertThat(send("GET", url).body).isEqualTo("private");
      assertThat(send("GET", url).body).isEqualTo("busy");
    }
  }

  @Test
  default void lastGoodIsolatesUsersByHeader() throws Exception {
    String url =
        assertLastGoodIsolatesUsers(
            OK, (request, user) -> request.withHeader("Authorization", "Bearer " + user));

    assertThat(send(new ClientRequest("GET", url).withHeader("Authorization", "Bearer ann")).status)
        .isEqualTo(200);
  }

  @Test
  default void lastGoodIsolatesUsersByCookieStore() throws Exception {
    assertLastGoodIsolatesUsers(OK, ClientRequest::withSession);

    assertThat(getServer().getRequests().get(0).getHeader("Cookie")).contains("bob");
  }

  @Test
  default void lastGoodDoesNotCacheRedirectedRequestWithCookieStore() throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    StubResponse redirect = respondWith(302, "", "Location: " + getServer().getUrl("/ok"));
    ClientRequest request =
        new ClientRequest("GET", stubUniqueUrl(redirect, UNAVAILABLE)).withSession("ann");

    assertThat(send(request).body).isEqualTo("answer");
    assertThat(send(request).body).isEqualTo("busy");
  }

  @Test
  default void lastGoodIsolatesUsersByClientCredentials() throws Exception {
    assertLastGoodIsolatesUsers(StubResponse.BASIC_AUTH, ClientRequest::withUsername);
  }

  private String assertLastGoodIsolatesUsers(
      StubResponse successResponse, BiFunction<ClientRequest, String, ClientRequest> withUser)
      throws Exception {
    loadOutboundRule(LAST_GOOD_FALLBACK);
    String url = stubUniqueUrl(successResponse);
    assertThat(send(withUser.apply(new ClientRequest("GET", url), "ann")).status).isEqualTo(200);
    getServer().stubResponses(UNAVAILABLE);

    assertThat(send(withUser.apply(new ClientRequest("GET", url), "bob")).body).isEqualTo("busy");
    assertThat(send("GET", url).body).isEqualTo("busy");
    return url;
  }
}
