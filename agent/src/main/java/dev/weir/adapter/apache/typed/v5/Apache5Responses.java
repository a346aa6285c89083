package dev.weir.adapter.apache.typed.v5;

import dev.weir.adapter.apache.ResponseRecording;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.hc.core5.function.Supplier;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpVersion;
import org.jspecify.annotations.Nullable;

/** Creates and records the responses of version 5. */
final class Apache5Responses {
  private Apache5Responses() {}

  /** Gives {@code response} the protocol version and the headers of a fallback response. */
  static void initializeHead(HttpResponse response, StaticResponse head) {
    response.setVersion(HttpVersion.HTTP_1_1);
    head.headers.forEach(
        (name, values) -> values.forEach(value -> response.addHeader(name, value)));
  }

  /** Creates an entity with the content type and encoding in the headers of {@code response}. */
  static HttpEntity createEntity(HttpResponse response, byte[] body) {
    return new FallbackEntity(new Apache5Headers(response), body);
  }

  /** Records the head of {@code response}. Returns whether it has a body that is to be recorded. */
  static boolean beginRecording(
      ResponseRecorder recorder, HttpResponse response, @Nullable EntityDetails entity) {
    int status = response.getCode();
    Apache5Headers headers = new Apache5Headers(response);
    if (entity == null) {
      ResponseRecording.recordWithoutEntity(recorder, status, headers);
      return false;
    }
    return ResponseRecording.beginWithEntity(
        recorder, status, headers, entity.getContentLength(), entity.getContentEncoding() != null);
  }

  /** A minimized JAR may lack the library's implementations of {@code HttpEntity}. */
  private static final class FallbackEntity implements HttpEntity {
    private final Apache5Headers responseHeaders;
    private final byte[] body;

    FallbackEntity(Apache5Headers responseHeaders, byte[] body) {
      this.responseHeaders = responseHeaders;
      this.body = body;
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
    public @Nullable String getContentType() {
      return responseHeaders.getFirstValue("Content-Type");
    }

    @Override
    public @Nullable String getContentEncoding() {
      return responseHeaders.getFirstValue("Content-Encoding");
    }

    @Override
    public @Nullable Supplier<List<? extends Header>> getTrailers() {
      return null;
    }

    @Override
    public Set<String> getTrailerNames() {
      return Collections.emptySet();
    }

    @Override
    public boolean isRepeatable() {
      return true;
    }

    @Override
    public boolean isChunked() {
      return false;
    }

    @Override
    public boolean isStreaming() {
      return false;
    }

    @Override
    public void close() {
      // The entity holds no resource.
    }
  }
}
