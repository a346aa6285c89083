package dev.weir.adapter.apache.typed.v4;

import dev.weir.adapter.apache.ResponseRecording;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.function.Function;
import org.apache.http.HttpEntity;
import org.apache.http.HttpResponse;
import org.apache.http.HttpVersion;
import org.apache.http.StatusLine;
import org.apache.http.entity.AbstractHttpEntity;
import org.apache.http.impl.EnglishReasonPhraseCatalog;
import org.apache.http.message.BasicStatusLine;
import org.jspecify.annotations.Nullable;

/** Creates and records the responses of version 4. */
final class Apache4Responses {
  private Apache4Responses() {}

  /**
   * See {@link dev.weir.adapter.apache.ApacheOperation#buildResponse}.
   *
   * @param factory creates an empty response
   */
  static HttpResponse buildResponse(
      Function<StatusLine, HttpResponse> factory, StaticResponse head, byte @Nullable [] body) {
    String reason = EnglishReasonPhraseCatalog.INSTANCE.getReason(head.status, null);
    HttpResponse response =
        factory.apply(
            new BasicStatusLine(HttpVersion.HTTP_1_1, head.status, Objects.toString(reason, "")));
    head.headers.forEach(
        (name, values) -> values.forEach(value -> response.addHeader(name, value)));
    if (body != null) {
      response.setEntity(new FallbackEntity(response, body));
    }
    return response;
  }

  /** Records the head of {@code response}. Returns whether it has a body that is to be recorded. */
  static boolean beginRecording(ResponseRecorder recorder, HttpResponse response) {
    int status = response.getStatusLine().getStatusCode();
    Apache4Headers headers = new Apache4Headers(response);
    HttpEntity entity = response.getEntity();
    if (entity == null) {
      ResponseRecording.recordWithoutEntity(recorder, status, headers);
      return false;
    }
    return ResponseRecording.beginWithEntity(
        recorder, status, headers, entity.getContentLength(), entity.getContentEncoding() != null);
  }

  /** A minimized JAR may lack {@code ByteArrayEntity}. */
  private static final class FallbackEntity extends AbstractHttpEntity {
    private final byte[] body;

    FallbackEntity(HttpResponse response, byte[] body) {
      this.body = body;
      setContentType(response.getFirstHeader("Content-Type"));
      setContentEncoding(response.getFirstHeader("Content-Encoding"));
    }

    @Override
    public InputStream getContent() {
      return new ByteArrayInputStream(body.clone());
    }

    @Override
    public void writeTo(OutputStream sink) throws IOException {
      sink.write(body.clone());
    }

    @Override
    public long getContentLength() {
      return body.length;
    }

    @Override
    public boolean isRepeatable() {
      return true;
    }

    @Override
    public boolean isStreaming() {
      return false;
    }
  }
}
