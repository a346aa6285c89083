package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ExternalCalls.callExternal;
import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.ApacheAttemptState;
import dev.weir.adapter.apache.ExternalCalls;
import dev.weir.adapter.apache.InternalErrorBarrier;
import dev.weir.adapter.apache.SharedRequestProducer;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.http.HttpEntity;
import org.apache.http.HttpException;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.nio.ContentEncoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncRequestProducer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Shares an {@code HttpAsyncRequestProducer} among attempts. */
final class Async4RequestProducer extends SharedRequestProducer<Apache4RequestView> {
  private final HttpAsyncRequestProducer producer;
  private volatile @Nullable HttpHost target;
  private volatile @Nullable HttpRequest request;
  private volatile @Nullable HttpEntity entity;

  Async4RequestProducer(HttpAsyncRequestProducer producer) {
    super(producer);
    this.producer = producer;
  }

  @Override
  protected @Nullable Object captureRequest() throws IOException, HttpException {
    target = producer.getTarget();
    request = producer.generateRequest();
    entity = Apache4RequestView.findEntity(request);
    return request;
  }

  @Override
  protected @Nullable Apache4RequestView createRequestView(Object message) {
    HttpHost host = target;
    return host == null
        ? null
        : new Apache4RequestView(host, (HttpRequest) message, this::getEntity);
  }

  @Override
  protected @Nullable HttpEntity getEntity() {
    return entity;
  }

  @Override
  protected Object createUnguardedProducer() {
    return new ForwardingProducer(request);
  }

  @Override
  protected Object createAttemptProducer(
      @Nullable Object backupHost, Object requestToSend, Consumer<Exception> onInternalError)
      throws IOException {
    AttemptProducer attemptProducer =
        new AttemptProducer(
            backupHost != null ? (HttpHost) backupHost : target, (HttpRequest) requestToSend);
    beginAttempt(attemptProducer);
    return InternalErrorBarrier.wrap(
        HttpAsyncRequestProducer.class, attemptProducer, onInternalError);
  }

  @Override
  protected boolean isProducerRepeatable() {
    return callExternal(producer::isRepeatable);
  }

  @Override
  protected void resetProducer() {
    runExternal(producer::resetRequest);
  }

  @Override
  protected void failProducer(Exception failure) {
    runExternal(() -> producer.failed(failure));
  }

  @Override
  protected void releaseProducer() {
    ExternalCalls.closeQuietly(producer);
  }

  /** Supplies {@code requestToSend}, and forwards every other call to the producer. */
  private class ForwardingProducer implements HttpAsyncRequestProducer {
    private final @Nullable HttpRequest requestToSend;

    ForwardingProducer(@Nullable HttpRequest requestToSend) {
      this.requestToSend = requestToSend;
    }

    @Override
    public @Nullable HttpHost getTarget() {
      return producer.getTarget();
    }

    @Override
    public @Nullable HttpRequest generateRequest() {
      return requestToSend;
    }

    @Override
    public void produceContent(ContentEncoder encoder, IOControl ioControl) throws IOException {
      runExternal(() -> producer.produceContent(encoder, ioControl));
    }

    @Override
    public void requestCompleted(HttpContext context) {
      runExternal(() -> producer.requestCompleted(context));
    }

    @Override
    public boolean isRepeatable() {
      return isProducerRepeatable();
    }

    @Override
    public void resetRequest() {
      resetProducer();
    }

    @Override
    public void failed(Exception failure) {
      failProducer(failure);
    }

    @Override
    public void close() throws IOException {
      producer.close();
    }
  }

  private final class AttemptProducer extends ForwardingProducer {
    private final @Nullable HttpHost attemptTarget;

    AttemptProducer(@Nullable HttpHost attemptTarget, HttpRequest requestToSend) {
      super(requestToSend);
      this.attemptTarget = attemptTarget;
    }

    @Override
    public @Nullable HttpHost getTarget() {
      return attemptTarget;
    }

    @Override
    public void produceContent(ContentEncoder encoder, IOControl ioControl) throws IOException {
      if (!tryBeginReading(this)) {
        throw ApacheAttemptState.createAbortException();
      }
      super.produceContent(encoder, ioControl);
      if (encoder.isCompleted()) {
        onBodyEnd();
      }
    }

    @Override
    public void resetRequest() {
      if (isCurrentProducer(this)) {
        rewindBody();
      }
    }

    @Override
    public void failed(Exception failure) {
      // The response target notifies the producer when the call ends.
    }

    @Override
    public void close() {
      // The response target releases the producer when the call ends.
    }
  }
}
