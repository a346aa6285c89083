package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ExternalCalls.callExternal;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.FallbackResponseFeeder;
import dev.weir.rule.StaticResponse;
import dev.weir.time.AgentScheduler;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.http.HttpResponse;
import org.apache.http.message.BasicHttpResponse;
import org.apache.http.nio.ContentDecoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Emulates the connection of a fallback response. The consumer pulls the body, and may suspend that
 * from any thread.
 */
final class Async4FallbackFeeder extends FallbackResponseFeeder
    implements ContentDecoder, IOControl {
  private final Async4ResponseTarget responseTarget;
  private final HttpAsyncResponseConsumer<?> consumer;
  private final HttpResponse response;
  private final HttpContext context;
  private final ByteBuffer body;

  private final AtomicBoolean parked = new AtomicBoolean();
  private volatile boolean suspended;
  private volatile boolean bodyConsumed;

  Async4FallbackFeeder(
      Async4ResponseTarget responseTarget,
      StaticResponse head,
      byte @Nullable [] bodyBytes,
      HttpContext context) {
    super(responseTarget);
    this.responseTarget = responseTarget;
    this.context = context;
    consumer = responseTarget.consumer;
    response = Apache4Responses.buildResponse(BasicHttpResponse::new, head, bodyBytes);
    body = ByteBuffer.wrap(bodyBytes != null ? bodyBytes : new byte[0]);
    bodyConsumed = bodyBytes == null;
  }

  @Override
  public Object getResponseHead() {
    return response;
  }

  @Override
  protected void feedResponse() {
    runExternal(() -> consumer.responseReceived(response));
    feedBody();
  }

  private void feedBody() {
    while (!bodyConsumed) {
      if (isDiscarded() || (suspended && tryPark())) {
        return;
      }
      int remainingBefore = body.remaining();
      runExternal(() -> consumer.consumeContent(this, this));
      if (!bodyConsumed && callExternal(consumer::isDone)) {
        responseTarget.getFuture().cancel(true);
      } else if (!bodyConsumed && !suspended && body.remaining() == remainingBefore) {
        scheduleFeedBody();
        return;
      }
    }
    runExternal(() -> consumer.responseCompleted(context));
    responseTarget.completeFromConsumer();
    responseTarget.releaseOnce();
  }

  /** Returns false if the consumer has requested input concurrently, so that feeding continues. */
  private boolean tryPark() {
    parked.set(true);
    return suspended || !parked.compareAndSet(true, false);
  }

  /** Never feeds on the calling thread, which may be about to block on the bytes. */
  private void scheduleFeedBody() {
    AgentScheduler scheduler = responseTarget.scheduler;
    scheduler.execute(
        () -> scheduler.workerExecutor.execute(() -> runUnlessDiscarded(this::feedBody)));
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
  public int read(ByteBuffer destination) {
    int count = Math.min(destination.remaining(), body.remaining());
    destination.put(body.array(), body.position(), count);
    body.position(body.position() + count);
    bodyConsumed = !body.hasRemaining();
    return count == 0 && bodyConsumed ? -1 : count;
  }

  @Override
  public boolean isCompleted() {
    return bodyConsumed;
  }

  @Override
  public void suspendInput() {
    suspended = true;
  }

  @Override
  public void requestInput() {
    suspended = false;
    if (parked.compareAndSet(true, false)) {
      scheduleFeedBody();
    }
  }

  @Override
  public void shutdown() {
    responseTarget.getFuture().cancel(true);
  }

  @Override
  public void suspendOutput() {
    // No request is being written.
  }

  @Override
  public void requestOutput() {
    // No request is being written.
  }
}
