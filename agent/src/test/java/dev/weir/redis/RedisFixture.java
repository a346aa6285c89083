package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.event.Event;
import dev.weir.event.EventPublisher;
import dev.weir.event.InternalErrors;
import dev.weir.time.Clock;
import dev.weir.time.SystemClock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Starts a Redis server for each test, and closes every server and node that the test starts. */
@Timeout(120)
abstract class RedisFixture {
  /**
   * Long enough that a loaded machine never times out, so only a stopped Redis counts as an outage.
   */
  static final String LONG_TIMEOUT = "timeout = 30s";

  @TempDir Path directory;
  RedisServer redis;

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final long initialInternalErrorCount = InternalErrors.getCount();

  @BeforeEach
  final void startRedis() throws IOException {
    redis = closeAfterTest(RedisServer.startDefault(directory));
  }

  @AfterEach
  final void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    assertThat(InternalErrors.getCount())
        .as("internal errors")
        .isEqualTo(initialInternalErrorCount);
  }

  final <T extends AutoCloseable> T closeAfterTest(T resource) {
    resources.push(resource);
    return resource;
  }

  static String formatRedisSettings(String url, String extraSettings) {
    return "url = \"" + url + "\", " + extraSettings;
  }

  static String formatSharedLimit(String settings) {
    return "limit { shared = true, " + settings + " }";
  }

  final AgentInstance startNode(String guards) {
    return startNode(formatRedisSettings(redis.getUrl(), LONG_TIMEOUT), guards);
  }

  final AgentInstance startNode(String settings, String guards) {
    return startNode(new SystemClock(), settings, guards);
  }

  final AgentInstance startNode(Clock clock, String settings, String guards) {
    return closeAfterTest(new AgentInstance(clock, settings, guards));
  }

  /** Returns the messages of the events of {@code kind} that mention {@code port}, newest first. */
  static List<String> getEventMessages(Event.Kind kind, int port) {
    return EventPublisher.getRecentEvents().stream()
        .filter(event -> event.kind == kind && event.message.matches(".*:" + port + "\\b.*"))
        .map(event -> event.message)
        .toList();
  }
}
