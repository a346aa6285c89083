package dev.weir.adapter.apache.typed.v4;

import org.apache.http.HttpResponse;
import org.apache.http.StatusLine;
import org.apache.http.client.methods.CloseableHttpResponse;
import org.apache.http.message.BasicHttpResponse;

/** Creates the fallback responses of a {@code CloseableHttpClient}. */
final class CloseableResponseFactory implements Classic4Adapter.ResponseFactory {
  @Override
  public HttpResponse apply(StatusLine statusLine) {
    return new FallbackResponse(statusLine);
  }

  private static final class FallbackResponse extends BasicHttpResponse
      implements CloseableHttpResponse {
    FallbackResponse(StatusLine statusLine) {
      super(statusLine);
    }

    @Override
    public void close() {
      // A fallback response holds no connection.
    }
  }
}
