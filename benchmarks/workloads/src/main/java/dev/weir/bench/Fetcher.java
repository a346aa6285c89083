package dev.weir.bench;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.Map;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;

/** One HTTP client with its default settings, used as an application would. Not thread-safe. */
abstract class Fetcher {
  private final byte[] buffer = new byte[1 << 14];

  /** Sends a GET, reads the whole body and returns its length. */
  abstract long fetch(String url, Map<String, String> headers) throws Exception;

  final long drainBody(InputStream body) throws IOException {
    try (InputStream source = body) {
      long length = 0;
      for (int bytesRead; (bytesRead = source.read(buffer)) >= 0; ) {
        length += bytesRead;
      }
      return length;
    }
  }

  static final class UrlConnection extends Fetcher {
    @Override
    long fetch(String url, Map<String, String> headers) throws IOException {
      HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
      headers.forEach(connection::addRequestProperty);
      return connection.getResponseCode() == 200 ? drainBody(connection.getInputStream()) : -1;
    }
  }

  static final class OkHttp extends Fetcher {
    private final OkHttpClient client = new OkHttpClient();

    @Override
    long fetch(String url, Map<String, String> headers) throws IOException {
      Request.Builder request = new Request.Builder().url(url);
      headers.forEach(request::addHeader);
      try (Response response = client.newCall(request.build()).execute()) {
        return drainBody(response.body().byteStream());
      }
    }
  }

  static final class Apache4 extends Fetcher {
    private final org.apache.http.client.HttpClient client =
        org.apache.http.impl.client.HttpClients.createDefault();

    static org.apache.http.client.methods.HttpGet createRequest(
        String url, Map<String, String> headers) {
      org.apache.http.client.methods.HttpGet request =
          new org.apache.http.client.methods.HttpGet(url);
      headers.forEach(request::addHeader);
      return request;
    }

    @Override
    long fetch(String url, Map<String, String> headers) throws IOException {
      return client.execute(
          createRequest(url, headers), response -> drainBody(response.getEntity().getContent()));
    }
  }

  static final class AsyncApache4 extends Fetcher {
    private final org.apache.http.impl.nio.client.CloseableHttpAsyncClient client =
        org.apache.http.impl.nio.client.HttpAsyncClients.createDefault();

    AsyncApache4() {
      client.start();
    }

    @Override
    long fetch(String url, Map<String, String> headers) throws Exception {
      return drainBody(
          client.execute(Apache4.createRequest(url, headers), null).get().getEntity().getContent());
    }
  }

  static final class Apache5 extends Fetcher {
    private final CloseableHttpClient client = HttpClients.createDefault();

    @Override
    long fetch(String url, Map<String, String> headers) throws IOException {
      HttpGet request = new HttpGet(url);
      headers.forEach(request::addHeader);
      return client.execute(request, response -> drainBody(response.getEntity().getContent()));
    }
  }

  static final class AsyncApache5 extends Fetcher {
    private final CloseableHttpAsyncClient client = HttpAsyncClients.createDefault();

    AsyncApache5() {
      client.start();
    }

    @Override
    long fetch(String url, Map<String, String> headers) throws Exception {
      SimpleHttpRequest request = SimpleHttpRequest.create("GET", url);
      headers.forEach(request::addHeader);
      return client.execute(request, null).get().getBodyBytes().length;
    }
  }
}
