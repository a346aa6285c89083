package dev.weir.adapter.jdbc;

/**
 * HikariCP wraps each driver object in a generated class, which overrides the execute and prepare
 * methods of a base class. Neither class executes statements of its own.
 */
final class HikariProxies {
  private HikariProxies() {}

  static boolean isProxyBaseClass(String className) {
    return className.startsWith("com.zaxxer.hikari.pool.Proxy");
  }

  static boolean isProxyClass(String className) {
    return isProxyBaseClass(className)
        || className.startsWith("com.zaxxer.hikari.pool.HikariProxy");
  }
}
