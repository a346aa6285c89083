package dev.weir.admin.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.hc.core5.http.impl.EnglishReasonPhraseCatalog;

/** A response from the admin port. */
public final class AdminResponse {
  private static final String TEXT_CONTENT_TYPE = "text/plain; charset=utf-8";

  /**
   * The Content-Security-Policy allows only same-origin scripts, styles and connections, whatever
   * text is injected into a page.
   */
  private static final String COMMON_HEADERS =
      "Connection: close\r\n"
          + "Cache-Control: no-store\r\n"
          + "X-Content-Type-Options: nosniff\r\n"
          + "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self';"
          + " connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'\r\n";

  private final int status;
  private final String headers;
  private final byte[] body;

  private AdminResponse(int status, String headers, byte[] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  public static AdminResponse of(String contentType, byte[] body) {
    return new AdminResponse(200, "Content-Type: " + contentType + "\r\n", body);
  }

  public static AdminResponse ofJson(String json) {
    return of("application/json", json.getBytes(StandardCharsets.UTF_8));
  }

  public static AdminResponse ofText(int status, String text) {
    return new AdminResponse(
        status,
        "Content-Type: " + TEXT_CONTENT_TYPE + "\r\n",
        text.getBytes(StandardCharsets.UTF_8));
  }

  AdminResponse withHeader(String header, String value) {
    return new AdminResponse(status, headers + header + ": " + value + "\r\n", body);
  }

  AdminResponse toGzipped() throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (GZIPOutputStream out =
        new GZIPOutputStream(compressed, 8192) {
          {
            def.setLevel(Deflater.BEST_SPEED);
          }
        }) {
      out.write(body);
    }
    return new AdminResponse(status, headers, compressed.toByteArray())
        .withHeader("Content-Encoding", "gzip");
  }

  byte[] toBytes(boolean includeBody) {
    String reason = EnglishReasonPhraseCatalog.INSTANCE.getReason(status, Locale.ROOT);
    byte[] head =
        (("HTTP/1.1 " + status + " " + reason + "\r\n" + COMMON_HEADERS + headers)
                + ("Content-Length: " + body.length + "\r\n\r\n"))
            .getBytes(StandardCharsets.ISO_8859_1);
    byte[] bytes = Arrays.copyOf(head, head.length + (includeBody ? body.length : 0));
    System.arraycopy(body, 0, bytes, head.length, bytes.length - head.length);
    return bytes;
  }
}
