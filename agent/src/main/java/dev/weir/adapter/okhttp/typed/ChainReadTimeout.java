package dev.weir.adapter.okhttp.typed;

import dev.weir.engine.execution.Attempt;
import okhttp3.Interceptor;

/** An optional part: sets the read timeout for the remainder of an interceptor chain. */
interface ChainReadTimeout {
  /** Returns {@code chain} with its read timeout clamped to that of {@code attempt}. */
  Interceptor.Chain clampReadTimeout(Interceptor.Chain chain, Attempt attempt);
}
