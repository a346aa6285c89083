package dev.weir.adapter.apache.typed.v4;

import static dev.weir.adapter.apache.ApacheReflection.readField;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.http.HttpException;
import org.apache.http.HttpResponse;
import org.apache.http.client.methods.HttpExecutionAware;
import org.apache.http.client.methods.HttpRequestWrapper;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.conn.routing.HttpRoute;
import org.apache.http.impl.execchain.ClientExecChain;
import org.jspecify.annotations.Nullable;

/** Bypasses {@code RetryExec} or {@code ServiceUnavailableRetryExec}. */
final class ExecChainBypass implements Classic4Adapter.RetryLoopBypass {
  @Override
  public HttpResponse invokeNextExecutor(Object retryExecutor, @Nullable Object[] arguments)
      throws IOException, HttpException {
    return ((ClientExecChain) requireNonNull(readField(retryExecutor, "requestExecutor")))
        .execute(
            (HttpRoute) arguments[0],
            (HttpRequestWrapper) arguments[1],
            (HttpClientContext) arguments[2],
            (HttpExecutionAware) arguments[3]);
  }
}
