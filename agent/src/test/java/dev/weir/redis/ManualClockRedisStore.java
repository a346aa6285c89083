package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.guard.ratelimit.RateLimitSpec;
import dev.weir.guard.ratelimit.RateLimiter;
import dev.weir.guard.ratelimit.distributed.DistributedRateLimiter;
import dev.weir.guard.ratelimit.distributed.RateLimitStore;
import dev.weir.guard.ratelimit.distributed.StoreRequest;
import dev.weir.rule.Rule;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.time.AgentScheduler;
import dev.weir.time.Clock;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/**
 * Runs the real script in a real Redis, on a test's clock. The clock of Redis cannot be set, so the
 * script takes the time as an argument, and its keys get a TTL longer than the test.
 */
final class ManualClockRedisStore implements RateLimitStore, AutoCloseable {
  private static final AgentScheduler SCHEDULER = new AgentScheduler();

  private final String namespace = UUID.randomUUID().toString();
  private final ExecutorService executor = Executors.newSingleThreadExecutor();
  private final Connection connection;
  private final byte[] scriptSha1;
  private final Clock clock;
  private volatile RuntimeException failure;

  /** The id of the simulated JVM that sends the requests. */
  private final AtomicLong currentInstanceId = new AtomicLong();

  ManualClockRedisStore(RedisServer redis, Clock clock) {
    this.clock = clock;
    String script = new String(LuaScript.RATE_LIMIT.source, UTF_8);
    script = replaceOnce(script, "redis.call('TIME')", "{0, ARGV[2]}");
    script = replaceOnce(script, "TTL_MARGIN_MILLIS = 1000", "TTL_MARGIN_MILLIS = 3600000");
    scriptSha1 = ((String) redis.executeCommand("SCRIPT", "LOAD", script)).getBytes(UTF_8);
    connection = redis.connect();
  }

  private static String replaceOnce(String script, String target, String replacement) {
    assertThat(script).containsOnlyOnce(target);
    return script.replace(target, replacement);
  }

  /** Sends later requests with a new instance id. */
  ManualClockRedisStore switchToNewInstance() {
    currentInstanceId.incrementAndGet();
    return this;
  }

  /** Creates the limiter for the first limit of {@code rule}. */
  DistributedRateLimiter createLimiter(Rule rule, boolean observed, RateLimiter previous) {
    return DistributedRateLimiter.of(
        rule,
        rule.listGuards(RateLimitSpec.class).get(0),
        observed,
        clock,
        SCHEDULER,
        this,
        previous);
  }

  @Override
  public synchronized boolean sendRequest(StoreRequest request) {
    byte[] nowMicros = Long.toString(clock.getNanos() / 1000).getBytes(UTF_8);
    long instanceId = currentInstanceId.get();
    executor.execute(() -> executeRequest(request, instanceId, nowMicros));
    return true;
  }

  private void executeRequest(StoreRequest request, long instanceId, byte[] nowMicros) {
    try {
      byte[] key = ScriptCodec.encodeKey(namespace, request.getKeyName());
      byte[] argument = ScriptCodec.encodeRequest(request, instanceId);
      connection.sendCommand(
          Command.EVALSHA, scriptSha1, new byte[] {'1'}, key, argument, nowMicros);
      request.onResponse(ScriptCodec.decodeResponse((byte[]) connection.getOne()));
    } catch (RuntimeException e) {
      failure = e;
      request.onResponse(null);
    }
  }

  /** Waits until every request sent so far has completed. */
  void awaitResponses() throws Exception {
    executor.submit(() -> {}).get();
  }

  @Override
  public void onTimeout(StoreRequest request) {
    failure = new IllegalStateException("a store request timed out");
  }

  @Override
  public RedisSpec getSettings() {
    return new RedisSpec(null, Long.MAX_VALUE, RedisSpec.FailurePolicy.REJECT, 1);
  }

  @Override
  public int getInstanceCount() {
    return 1;
  }

  @Override
  public Object getIdentity() {
    return this;
  }

  @Override
  public void close() {
    executor.execute(connection::close);
    assertThat(failure).isNull();
  }
}
