package dev.weir.adapter.apache.typed.v5;

import dev.weir.adapter.apache.ApacheHeaders;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpMessage;
import org.jspecify.annotations.Nullable;

/** The headers of a request or a response. */
final class Apache5Headers extends ApacheHeaders<Header> {
  private final HttpMessage message;

  Apache5Headers(HttpMessage message) {
    this.message = message;
  }

  @Override
  public Header[] getAll() {
    return message.getHeaders();
  }

  @Override
  protected void setAll(Header[] headers) {
    message.setHeaders(headers);
  }

  @Override
  protected String getName(Header header) {
    return header.getName();
  }

  @Override
  protected @Nullable String getValue(Header header) {
    return header.getValue();
  }
}
