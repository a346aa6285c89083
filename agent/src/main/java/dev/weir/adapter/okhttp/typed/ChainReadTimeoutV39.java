package dev.weir.adapter.okhttp.typed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weir.engine.execution.Attempt;
import okhttp3.Interceptor;

/** Requires OkHttp 3.9, so it is loaded by name. */
final class ChainReadTimeoutV39 implements ChainReadTimeout {
  @Override
  public Interceptor.Chain clampReadTimeout(Interceptor.Chain chain, Attempt attempt) {
    return chain.withReadTimeout(
        attempt.clampReadTimeoutMillis(chain.readTimeoutMillis()), MILLISECONDS);
  }
}
