package dev.weir.adapter.okhttp.typed;

import okhttp3.Headers;

/** An optional part: adds a header whose value may contain non-ASCII characters. */
interface NonAsciiHeaders {
  void addHeader(Headers.Builder headers, String name, String value);
}
