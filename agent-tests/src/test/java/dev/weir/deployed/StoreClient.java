package dev.weir.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.BlockingLatch;
import dev.weir.harness.TestHttpClient;
import dev.weir.outbound.StubResponse;
import dev.weir.outbound.StubServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;

/** Sends requests to a store, and runs the upstream server that the store calls. */
final class StoreClient implements AutoCloseable {
  static final List<String> CLIENTS = List.of("url", "apache", "async", "okhttp");

  private static final String ENDLESS_QUERY =
      "select count(*) from system_range(1, 100000000000) where rand() > 2";

  /**
   * The rules that this class's assertions expect. Only calls that never complete have a short
   * timeout, and ordinary calls fill the retry budgets.
   */
  static final String RULES =
      """
      trusted-proxies = []
      admin.port = 0
      discover = true
      pricing = com.example.fixture.store.Pricing
      rules {
        site { inbound = "/**", deadline = 1min, concurrency = 20, breaker = on, limit { rate = 1000/s, per = ip } }
        good { outbound = "127.0.0.1/script/good", timeout = 1min, fallback.last-good = 1h }
        flaky { outbound = ["127.0.0.1/script/flaky", "127.0.0.1/ok"], retry { attempts = 2, backoff = 1ms, budget = 100%% } }
        hung { outbound = "127.0.0.1/script/hung", timeout = 50ms, fallback.body = backup }
        connections { jdbc = "jdbc:h2:*", on = connect, concurrency = 20, timeout = 1min }
        statements { jdbc = "jdbc:h2:*", breaker.min-calls = 1000, retry = 2 }
        endless { jdbc = "jdbc:h2:*", sql = "select count*", timeout = 50ms }
        keyed { method = ${pricing}".*", limit { rate = 1000/s, per = arg.0 } }
        broken { method = ${pricing}.broken, fallback.method = ${pricing}.backup }
        stuck { method = ${pricing}.hung, timeout = 50ms, fallback.method = ${pricing}.backup }
        retried { method = [${pricing}.broken, ${pricing}.counted, ${pricing}.flakyAsync, ${pricing}.leakItemAsync], retry { attempts = 2, backoff = 1ms, budget = 100%% } }
        never { method = ${pricing}.hungAsync, timeout = 50ms, fallback.throw = com.example.fixture.store.PricingException }
        %s
      }\
      """;

  final StubServer upstream = new StubServer(new BlockingLatch(), false);
  final TestHttpClient httpClient;
  private final List<String> clients;

  StoreClient(int port, List<String> clients) throws IOException {
    this.clients = clients;
    httpClient = TestHttpClient.forPort(port);
  }

  String performAction(String action, String argument) throws Exception {
    return httpClient
        .get("/app/do/" + action + "?with=" + URLEncoder.encode(argument, UTF_8))
        .body();
  }

  /** Exercises each library, with calls whose results are the same with and without rules. */
  void assertOrdinaryCallsWork() throws Exception {
    for (String client : clients) {
      assertThat(performAction(client, upstream.getUrl("/ok"))).as(client).isEqualTo("answer");
    }
    assertThat(performAction("sql", "select 'stock'")).isEqualTo("stock");
    assertThat(performAction("sql", "select 1 / 0")).contains("Division by zero");
    assertThat(performAction("method", "counted")).isEqualTo("price");
  }

  void assertOutboundCallsAreHandled() throws Exception {
    StubResponse unavailable = StubResponse.respondWith(503, "down");
    for (String client : clients) {
      String lastGoodUrl = upstream.stubResponses(StubResponse.OK, unavailable) + "/good";
      assertThat(List.of(performAction(client, lastGoodUrl), performAction(client, lastGoodUrl)))
          .as(client)
          .containsOnly("answer");
      assertThat(
              performAction(
                  client, upstream.stubResponses(unavailable, StubResponse.OK) + "/flaky"))
          .as(client)
          .isEqualTo("answer");
    }
    for (String client : clients) {
      assertThat(performAction(client, upstream.stubResponses(StubResponse.HANG) + "/hung"))
          .as(client)
          .isEqualTo("backup");
    }
  }

  void assertStatementsTimeOut() throws Exception {
    assertThat(performAction("sql", ENDLESS_QUERY)).containsPattern("canceled|timed out");
  }

  void assertMethodsAreHandled() throws Exception {
    assertThat(performAction("method", "broken")).isEqualTo("backup after 2");
    assertThat(performAction("method", "hung")).startsWith("backup after");
    assertThat(performAction("method", "flakyAsync")).isEqualTo("price");
    assertThat(performAction("method", "hungAsync"))
        .contains("PricingException: rule 'never' failed the call with its fallback exception");
  }

  @Override
  public void close() throws IOException {
    upstream.close();
  }
}
