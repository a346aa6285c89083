package dev.weir.cli;

import static dev.weir.testing.AdminFixture.findFreePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weir.engine.admission.CallPermits;
import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.jdbc.JdbcCallAttributes;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.plan.CallAttributes;
import dev.weir.event.HealthStatus;
import dev.weir.testing.AdminFixture;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusCommandTest {
  private final AdminFixture fixture = new AdminFixture();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @BeforeEach
  void startAdmin() throws IOException {
    fixture.loadRules(
        findFreePort(),
        """
        admin.token = hunter2
        rules {
          absent { inbound = "/never", concurrency = 7, mode = observe }
          reports { jdbc = "jdbc:h2:*", limit { rate = 2/day, per = host } }
        }\
        """);
    fixture.awaitListening();
  }

  @AfterEach
  void stopAdmin() {
    fixture.close();
    HealthStatus.clearRejection(HealthStatus.Source.FILE);
  }

  private int runStatus(String address, String token) {
    return Cli.createCommandLine()
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute("status", address, "--token", token);
  }

  private String getAddress() {
    return "127.0.0.1:" + fixture.port;
  }

  @Test
  void printsRejectedReloadFirstThenRulesByUrgency() {
    for (int i = 0; i < 5; i++) {
      CallAttributes attributes = new JdbcCallAttributes(ThreadContext.current(), "jdbc:h2:x");
      CallPermits permits =
          CallPermits.open(
              ThreadContext.current(),
              JdbcTarget.matchStatement(fixture.engine.getRules(), "jdbc:h2:x", null),
              attributes);
      if (permits.admit(attributes) == null) {
        permits.end(null, null);
      }
    }
    HealthStatus.recordReloadRejected(
        HealthStatus.Source.FILE, "reload rejected:", "rules.conf:3: \u001b[2Jwrong");

    assertThat(runStatus("http://" + getAddress() + "/", "hunter2")).isZero();

    assertThat(out.toString())
        .containsSubsequence(
            "2 rules from /etc/rules.conf", "rules.conf:3:", "RULE", "reports", "absent")
        .containsPattern("reports +refusing .* 2 +3 +0\n")
        .containsPattern("absent +never-matched \\(observing\\) .* 0/7 ")
        .contains("reports: host jdbc:h2:x, 3 calls")
        .doesNotContain("\u001b");
  }

  @Test
  void reportsInvalidToken() {
    assertThat(runStatus(Integer.toString(fixture.port), "guess")).isEqualTo(1);
    assertThat(err.toString()).contains("401", "WEIR_TOKEN").doesNotContain("\tat ");
  }

  @Test
  void reportsClosedPortWithoutUrlPassword() {
    fixture.close();

    assertThat(runStatus("http://ann:hunter2@" + getAddress(), "hunter2")).isEqualTo(1);
    assertThat(err.toString()).contains("cannot reach " + getAddress()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<html>", "{\"rules\": 7}"})
  void reportsResponseFromOtherServer(String responseBody) throws IOException {
    HttpServer otherServer = HttpServer.create(new InetSocketAddress(AdminFixture.LOOPBACK, 0), 0);
    otherServer.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(responseBody.getBytes(UTF_8));
          exchange.close();
        });
    otherServer.start();
    try {
      assertThat(runStatus("" + otherServer.getAddress().getPort(), "hunter2")).isEqualTo(1);
      assertThat(err.toString()).contains("returned an unexpected response");
    } finally {
      otherServer.stop(0);
    }
  }
}
