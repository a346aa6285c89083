package dev.weir.rule.match;

/** The method and destination of an HTTP request, normalized for pattern matching. */
public interface HttpRoute {
  /** Returns the method in upper case. */
  String getMethod();

  /** Returns the path as normalized by {@link UrlPath#normalize}. */
  String getPath();

  /** Returns {@code http} or {@code https}. Used only by outbound patterns. */
  String getScheme();

  /**
   * Returns the host in lower case, with an IPv6 address in brackets. Used only by outbound
   * patterns.
   */
  String getHost();

  /**
   * Returns the port, or the scheme's default if the URL has none. Used only by outbound patterns.
   */
  int getPort();
}
