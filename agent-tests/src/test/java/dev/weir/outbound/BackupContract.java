package dev.weir.outbound;

import static dev.weir.outbound.StubResponse.HANG;
import static dev.weir.outbound.StubResponse.OK;
import static dev.weir.outbound.StubResponse.respondWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.BlockingLatch;
import com.example.fixture.outbound.ClientFailure;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.ClientResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The part of {@link ReplayContract} that tests {@code fallback.url}. */
interface BackupContract extends ClientDriver {
  @Test
  default void backupReceivesSameRequest() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(formatBackupFallback(backup) + "read-only = true");
      String origin = backup.stubResponses(respondWith(201, "from the backup")).split("/", -1)[2];

      ClientResponse response =
          send(
              new ClientRequest("POST", getServer().stubResponses(UNAVAILABLE) + "/a%20b?c=%26d")
                  .withHeader("Authorization", "Bearer ann"));

      assertThat(response.status).isEqualTo(201);
      assertThat(response.body).isEqualTo("from the backup");
      assertThat(response.getHeader("X-Busy")).isNull();
      assertThat(backup.getRequests())
          .map(r -> List.of(r.method(), r.target(), r.getHeader("Authorization"), r.body()))
          .containsExactly(
              List.of("POST", "/script/a%20b?c=%26d", "Bearer ann", ClientRequest.BODY));
      assertThat(backup.getRequests().get(0).getHeader("Host")).isEqualTo(origin);
    }
  }

  @Test
  default void backupReceivesWriteOnlyIfNeverSent() throws Exception {
    try (StubServer backup = createServer();
        UnreachablePort deadPort = UnreachablePort.createNotListening()) {
      loadOutboundRule(formatBackupFallback(backup));
      for (String method : List.of("POST", "PUT", "DELETE")) {
        assertThat(send(method, getServer().stubResponses(UNAVAILABLE)).status)
            .as(method)
            .isEqualTo(503);
      }
      assertThat(backup.getRequests()).isEmpty();

      assertThat(send("POST", getUrl(deadPort)).status).isEqualTo(200);
      loadOutboundRule(formatBackupFallback(backup) + "limit = 0/s");
      assertThat(
              send(new ClientRequest("POST", getServer().stubResponses(OK)).withOneShotBody())
                  .status)
          .isEqualTo(200);

      assertThat(backup.getRequests())
          .map(received -> received.method() + " " + received.body())
          .containsExactly("POST <order/>", "POST <order/>");
    }
  }

  @Test
  default void backupDoesNotReceiveConsumedBodyOfRead() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(formatBackupFallback(backup) + "read-only = true");

      assertThat(
              send(new ClientRequest("POST", getServer().stubResponses(UNAVAILABLE))
                      .withOneShotBody())
                  .status)
          .isEqualTo(503);
      assertThat(backup.getRequests()).isEmpty();
    }
  }

  @Test
  default void httpsBackupServesHttpRequest() throws Exception {
    try (StubServer primary = new StubServer(new BlockingLatch(), false);
        StubServer backup = new StubServer(new BlockingLatch(), true)) {
      loadOutboundRule(formatBackupFallback(backup) + "read-only = true");
      backup.stubResponses(respondWith(201, "from the backup"));

      ClientResponse response = send("POST", primary.stubResponses(UNAVAILABLE));

      assertThat(response.status).isEqualTo(201);
      assertThat(response.body).isEqualTo("from the backup");
      assertThat(response.getHeader("X-Busy")).isNull();

      loadOutboundRule(formatBackupFallback(backup) + "limit = 0/s");
      assertThat(send(new ClientRequest("PUT", primary.stubResponses(OK)).withOneShotBody()).status)
          .isEqualTo(201);
      assertThat(backup.getRequests())
          .map(received -> received.method() + " " + received.body())
          .containsExactly("POST <order/>", "PUT <order/>");
    }
  }

  @Test
  default void httpBackupNeverReceivesHttpsRequest() throws Exception {
    try (StubServer primary = new StubServer(new BlockingLatch(), true);
        StubServer backup = new StubServer(new BlockingLatch(), false)) {
      String name = loadOutboundRule(formatBackupFallback(backup) + "limit = 1/day");
      ClientRequest request =
          new ClientRequest("GET", primary.stubResponses(UNAVAILABLE))
              .withHeader("Authorization", "Bearer ann");

      assertThat(send(request).status).isEqualTo(503);
      assertThat(sendExpectingFailure(request)).matches(ClientFailure::isRejection);

      assertThat(backup.getRequests()).isEmpty();
      getLog().awaitEntry("rule '" + name + "' skipped a fallback");
    }
  }

  @Test
  @AlsoRequires(AbortContract.class)
  default void timeoutAppliesToBackupRequest() throws Exception {
    try (StubServer backup = createServer()) {
      loadOutboundRule(SHORT_TIMEOUT + formatBackupFallback(backup) + "limit = 0/s");
      backup.stubResponses(HANG);

      assertIsTimeout(sendExpectingFailure("GET", getServer().stubResponses(OK)));
    }
  }
}
