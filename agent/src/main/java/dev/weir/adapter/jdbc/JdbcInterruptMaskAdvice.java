package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.InterruptMaskAdvice;

/** Masks Weir's interrupts in a JDBC method. */
final class JdbcInterruptMaskAdvice extends InterruptMaskAdvice {
  @Override
  protected boolean appliesToClass(String className) {
    return !HikariProxies.isProxyClass(className);
  }
}
