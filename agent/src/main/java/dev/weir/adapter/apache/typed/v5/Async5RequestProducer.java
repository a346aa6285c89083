package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static dev.weir.adapter.apache.ExternalCalls.callExternal;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.InternalErrorBarrier;
import dev.weir.adapter.apache.SharedRequestProducer;
import dev.weir.event.OneTimeWarnings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.apache.hc.core5.http.nio.RequestChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Shares an {@code AsyncRequestProducer} among attempts. It is the channel that captures the
 * request.
 */
final class Async5RequestProducer extends SharedRequestProducer<Apache5RequestView>
    implements RequestChannel {
  /** The call's context. An application's producer is always given one. */
  final @Nullable HttpContext context;

  private final @Nullable HttpHost target;
  private final AsyncRequestProducer producer;
  private @Nullable HttpRequest request;
  private @Nullable EntityDetails entity;

  /** The client's channel, for a producer that produces its request later. */
  private @Nullable RequestChannel deferredChannel;

  Async5RequestProducer(
      @Nullable HttpHost target, AsyncRequestProducer producer, @Nullable HttpContext context) {
    super(producer);
    this.target = target;
    this.producer = producer;
    this.context = context != null || isBuiltInProducer() ? context : HttpClientContext.create();
  }

  @Override
  protected @Nullable Object captureRequest() throws HttpException, IOException {
    if (isBuiltInProducer()) {
      sendRequest(
          (HttpRequest) readField(producer, "request"),
          (EntityDetails) readField(producer, "dataProducer"),
          context);
    } else {
      producer.sendRequest(this, context);
    }
    synchronized (this) {
      return request;
    }
  }

  @Override
  public void sendRequest(
      @Nullable HttpRequest newRequest,
      @Nullable EntityDetails newEntity,
      @Nullable HttpContext requestContext)
      throws HttpException, IOException {
    RequestChannel channel;
    synchronized (this) {
      request = newRequest;
      entity = newEntity;
      channel = deferredChannel;
    }
    if (channel != null) {
      OneTimeWarnings.warnOnce(
          "calls of Apache HttpClient 5 with a "
              + producer.getClass().getName()
              + " are not guarded: it produces its request only after execute has returned");
      channel.sendRequest(newRequest, newEntity, requestContext);
    }
  }

  @Override
  protected @Nullable Apache5RequestView createRequestView(Object message) {
    return Apache5RequestView.of(target, (HttpRequest) message, this::getEntity);
  }

  @Override
  protected synchronized @Nullable EntityDetails getEntity() {
    return entity;
  }

  @Override
  protected Object createUnguardedProducer() {
    return new UnguardedProducer();
  }

  @Override
  protected Object createAttemptProducer(
      @Nullable Object backupHost, Object requestToSend, Consumer<Exception> onInternalError)
      throws IOException {
    AttemptProducer attemptProducer = new AttemptProducer((HttpRequest) requestToSend);
    beginAttempt(attemptProducer);
    return InternalErrorBarrier.wrap(AsyncRequestProducer.class, attemptProducer, onInternalError);
  }

  @Override
  protected boolean isProducerRepeatable() {
    return callExternal(producer::isRepeatable);
  }

  @Override
  protected void resetProducer() {
    releaseProducer();
  }

  @Override
  protected void failProducer(Exception failure) {
    runExternal(() -> producer.failed(failure));
  }

  @Override
  protected void releaseProducer() {
    runExternal(producer::releaseResources);
  }

  private final class UnguardedProducer implements AsyncRequestProducer {
    @Override
    public void sendRequest(RequestChannel channel, HttpContext requestContext)
        throws HttpException, IOException {
      HttpRequest capturedRequest;
      synchronized (Async5RequestProducer.this) {
        capturedRequest = request;
        deferredChannel = channel;
      }
      if (capturedRequest != null) {
        channel.sendRequest(capturedRequest, getEntity(), requestContext);
      }
    }

    @Override
    public int available() {
      return producer.available();
    }

    @Override
    public void produce(DataStreamChannel channel) throws IOException {
      producer.produce(channel);
    }

    @Override
    public boolean isRepeatable() {
      return producer.isRepeatable();
    }

    @Override
    public void failed(Exception failure) {
      producer.failed(failure);
    }

    @Override
    public void releaseResources() {
      producer.releaseResources();
    }
  }

  private final class AttemptProducer implements AsyncRequestProducer {
    private final HttpRequest requestToSend;

    AttemptProducer(HttpRequest requestToSend) {
      this.requestToSend = requestToSend;
    }

    @Override
    public void sendRequest(RequestChannel channel, HttpContext requestContext) {
      EntityDetails entityToSend = getEntity();
      runExternal(() -> channel.sendRequest(requestToSend, entityToSend, requestContext));
    }

    @Override
    public int available() {
      return isCurrentProducer(this) ? callExternal(producer::available) : 0;
    }

    /**
     * Does nothing for an earlier attempt, whose exchange is already being aborted. An exception
     * would close a shared HTTP/2 connection.
     */
    @Override
    public void produce(DataStreamChannel channel) {
      if (tryBeginReading(this)) {
        DataStreamChannel trackingChannel = new BodyEndTracker(channel);
        runExternal(() -> producer.produce(trackingChannel));
      }
    }

    @Override
    public boolean isRepeatable() {
      return isProducerRepeatable();
    }

    @Override
    public void failed(Exception failure) {
      // The response target notifies the producer when the call ends.
    }

    @Override
    public void releaseResources() {
      if (isCurrentProducer(this)) {
        rewindBody();
      }
    }
  }

  private final class BodyEndTracker implements DataStreamChannel {
    private final DataStreamChannel channel;

    BodyEndTracker(DataStreamChannel channel) {
      this.channel = channel;
    }

    @Override
    public void requestOutput() {
      channel.requestOutput();
    }

    @Override
    public int write(ByteBuffer bytes) throws IOException {
      return channel.write(bytes);
    }

    @Override
    public void endStream() throws IOException {
      onBodyEnd();
      channel.endStream();
    }

    @Override
    public void endStream(List<? extends Header> trailers) throws IOException {
      onBodyEnd();
      channel.endStream(trailers);
    }
  }
}
