package dev.weir.adapter.apache.typed.v4;

import dev.weir.adapter.apache.ApacheHeaders;
import org.apache.http.Header;
import org.apache.http.HttpMessage;
import org.jspecify.annotations.Nullable;

/** The headers of a request or a response. */
final class Apache4Headers extends ApacheHeaders<Header> {
  private final HttpMessage message;

  Apache4Headers(HttpMessage message) {
    this.message = message;
  }

  @Override
  public Header[] getAll() {
    return message.getAllHeaders();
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
