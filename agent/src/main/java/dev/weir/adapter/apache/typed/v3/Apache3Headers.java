package dev.weir.adapter.apache.typed.v3;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static java.util.Objects.requireNonNull;

import dev.weir.adapter.apache.ApacheHeaders;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HeaderGroup;
import org.apache.commons.httpclient.HttpMethodBase;
import org.jspecify.annotations.Nullable;

/** The request or response headers of a method. */
final class Apache3Headers extends ApacheHeaders<Header> {
  private final HeaderGroup group;

  private Apache3Headers(HttpMethodBase method, String fieldName) {
    group = (HeaderGroup) requireNonNull(readField(method, fieldName));
  }

  static Apache3Headers ofRequest(HttpMethodBase method) {
    return new Apache3Headers(method, "requestHeaders");
  }

  static Apache3Headers ofResponse(HttpMethodBase method) {
    return new Apache3Headers(method, "responseHeaders");
  }

  void clear() {
    group.clear();
  }

  @Override
  public Header[] getAll() {
    return group.getAllHeaders();
  }

  @Override
  protected void setAll(Header[] headers) {
    group.setHeaders(headers);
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
