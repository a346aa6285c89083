package dev.weir.adapter.okhttp.typed;

import dev.weir.adapter.spi.http.HttpClientRequestView;
import dev.weir.engine.http.HttpResponseView;
import java.util.List;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** An OkHttp request after the application's interceptors have run. */
final class OkHttpRequestView extends HttpClientRequestView {
  final Request request;

  OkHttpRequestView(Request request) {
    this(request, request.url());
  }

  private OkHttpRequestView(Request request, HttpUrl url) {
    super(
        request.method(),
        url.scheme(),
        bracketIpv6Host(url.host()),
        url.port(),
        url.encodedPath(),
        url.encodedQuery());
    this.request = request;
  }

  private static String bracketIpv6Host(String host) {
    return host.indexOf(':') < 0 ? host : "[" + host + "]";
  }

  @Override
  public List<String> getHeaderValues(String name) {
    return request.headers(name);
  }

  HttpResponseView wrapResponse(Response response) {
    return new HttpResponseView() {
      @Override
      public int getStatus() {
        return response.code();
      }

      // Response.header would return the last value.
      @Override
      public @Nullable String getResponseHeader(String name) {
        List<String> values = response.headers(name);
        return values.isEmpty() ? null : values.get(0);
      }

      // The body's content type becomes a header only later in the chain.
      @Override
      public boolean isSoapResponse() {
        RequestBody body = request.body();
        return isSoap()
            || (body != null
                && String.valueOf(body.contentType()).contains("application/soap+xml"));
      }
    };
  }
}
