package dev.weir.adapter.okhttp.typed;

import okhttp3.Headers;

/** Requires OkHttp 3.12, so it is loaded by name. */
final class NonAsciiHeadersV312 implements NonAsciiHeaders {
  @Override
  public void addHeader(Headers.Builder headers, String name, String value) {
    headers.addUnsafeNonAscii(name, value);
  }
}
