package dev.weir.adapter.okhttp.typed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.engine.execution.Attempt;
import dev.weir.engine.http.ResponseRecorder;
import dev.weir.rule.StaticResponse;
import dev.weir.weave.link.TypedAdapterLoader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Okio;
import okio.Timeout;
import org.jspecify.annotations.Nullable;

/** Builds fallback responses, and modifies the bodies of real ones. */
final class OkHttpResponses {
  /** Null before OkHttp 3.12. */
  private final @Nullable NonAsciiHeaders nonAsciiHeaders =
      TypedAdapterLoader.findOptionalPart(NonAsciiHeaders.class, "NonAsciiHeadersV312");

  static ResponseBody getBody(Response response) {
    return Objects.requireNonNull(response.body());
  }

  /** For versions without a {@link ChainReadTimeout}. */
  static void applyReadTimeout(Response response, Attempt attempt) {
    Timeout timeout = getBody(response).source().timeout();
    int originalMillis = (int) NANOSECONDS.toMillis(timeout.timeoutNanos());
    timeout.timeout(attempt.clampReadTimeoutMillis(originalMillis), MILLISECONDS);
  }

  static Response wrapForRecording(Response response, ResponseRecorder recorder) {
    ResponseBody body = getBody(response);
    InputStream bytes = recorder.wrapStream(body.byteStream());
    return response
        .newBuilder()
        .body(createBody(body.contentType(), body.contentLength(), bytes))
        .build();
  }

  Response createResponse(Request request, StaticResponse staticResponse, boolean hasBody)
      throws IOException {
    List<String> contentTypes = staticResponse.headers.get("Content-Type");
    MediaType mediaType = contentTypes == null ? null : MediaType.parse(contentTypes.get(0));
    int length = hasBody ? staticResponse.body.length : 0;
    long nowMillis = System.currentTimeMillis();
    return new Response.Builder()
        .request(request)
        .protocol(Protocol.HTTP_1_1)
        .code(staticResponse.status)
        .message("")
        .headers(createHeaders(staticResponse))
        .body(
            createBody(mediaType, length, new ByteArrayInputStream(staticResponse.body, 0, length)))
        .sentRequestAtMillis(nowMillis)
        .receivedResponseAtMillis(nowMillis)
        .build();
  }

  private Headers createHeaders(StaticResponse staticResponse) throws IOException {
    Headers.Builder headers = new Headers.Builder();
    try {
      for (Map.Entry<String, List<String>> header : staticResponse.headers.entrySet()) {
        for (String value : header.getValue()) {
          if (nonAsciiHeaders != null) {
            nonAsciiHeaders.addHeader(headers, header.getKey(), value);
          } else {
            headers.add(header.getKey(), value);
          }
        }
      }
    } catch (IllegalArgumentException e) {
      throw new IOException("OkHttp rejects a header of the fallback", e);
    }
    return headers.add("Content-Length", Integer.toString(staticResponse.body.length)).build();
  }

  private static ResponseBody createBody(
      @Nullable MediaType mediaType, long length, InputStream bytes) {
    return ResponseBody.create(mediaType, length, Okio.buffer(Okio.source(bytes)));
  }
}
