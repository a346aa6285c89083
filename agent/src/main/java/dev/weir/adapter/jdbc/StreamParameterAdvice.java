package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.WeakIdentityMap;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLXML;
import org.jspecify.annotations.Nullable;

/** Records a parameter that execution consumes, because a retry would silently send it empty. */
final class StreamParameterAdvice extends MethodAdvice {
  private final WeakIdentityMap<PreparedStatementInfo> preparedStatements;

  StreamParameterAdvice(WeakIdentityMap<PreparedStatementInfo> preparedStatements) {
    this.preparedStatements = preparedStatements;
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    Object value = arguments.length < 2 ? null : arguments[1];
    boolean isStream =
        value instanceof InputStream
            || value instanceof Reader
            || value instanceof Blob
            || value instanceof Clob
            || value instanceof SQLXML;
    PreparedStatementInfo prepared = isStream && self != null ? preparedStatements.get(self) : null;
    if (prepared != null) {
      prepared.isReplayable = false;
    }
    return null;
  }
}
