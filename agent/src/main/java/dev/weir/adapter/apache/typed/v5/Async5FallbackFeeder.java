package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.FallbackResponseFeeder;
import dev.weir.rule.StaticResponse;
import java.nio.ByteBuffer;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Pushes a fallback response to the consumer, and is the callback for the consumer's result. */
final class Async5FallbackFeeder extends FallbackResponseFeeder implements FutureCallback<Object> {
  private final Async5ResponseTarget responseTarget;
  private final HttpResponse response;
  private final byte @Nullable [] body;
  private final HttpContext context;

  Async5FallbackFeeder(
      Async5ResponseTarget responseTarget,
      StaticResponse head,
      byte @Nullable [] body,
      HttpContext context) {
    super(responseTarget);
    this.responseTarget = responseTarget;
    this.body = body;
    this.context = context;
    response = new BasicHttpResponse(head.status);
    Apache5Responses.initializeHead(response, head);
  }

  @Override
  public Object getResponseHead() {
    return response;
  }

  @Override
  protected void feedResponse() {
    AsyncResponseConsumer<Object> consumer = responseTarget.consumer;
    EntityDetails entity = body == null ? null : Apache5Responses.createEntity(response, body);
    runExternal(() -> consumer.consumeResponse(response, entity, context, this));
    if (body != null) {
      ByteBuffer bytes = ByteBuffer.wrap(body.clone());
      runExternal(() -> consumer.consume(bytes));
      runExternal(() -> consumer.streamEnd(null));
    }
    responseTarget.releaseOnce();
  }

  @Override
  public void completed(@Nullable Object result) {
    responseTarget.completeFuture(result);
  }

  @Override
  public void failed(Exception failure) {
    responseTarget.failFuture(failure);
  }

  @Override
  public void cancelled() {
    responseTarget.getFuture().cancel(true);
  }
}
