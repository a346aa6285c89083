package dev.weir.adapter.okhttp;

import static dev.weir.adapter.spi.ReflectionUtils.invokeNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the non-public state of calls and interceptor chains, in any version of OkHttp.
 *
 * <p>A call's <em>handle</em> is the object that holds its cancellation flag: its {@code
 * RetryAndFollowUpInterceptor} up to 3.13, and the call itself in later versions.
 */
public final class OkHttpInternals {
  private final OkHttpMembers members;
  private final String retryInterceptorName;

  public OkHttpInternals(OkHttpMembers members) {
    this.members = members;
    retryInterceptorName = members.root + "internal.http.RetryAndFollowUpInterceptor";
  }

  public Object getCallHandle(Object call) {
    Object retryInterceptor = members.readOptionalField(call, "retryAndFollowUpInterceptor");
    return retryInterceptor != null ? retryInterceptor : call;
  }

  /**
   * Returns the call's handle if the next interceptor of {@code chain} is the first built-in one,
   * or else null.
   */
  public @Nullable Object findHandleAfterApplicationInterceptors(Object chain) {
    List<?> interceptors = (List<?>) members.readRequiredField(chain, "interceptors");
    Object next = interceptors.get((Integer) members.readRequiredField(chain, "index"));
    if (!next.getClass().getName().equals(retryInterceptorName)) {
      return null;
    }
    return members.hasField(next, "streamAllocation")
        ? next
        : members.readRequiredField(chain, "call");
  }

  public boolean isCancelled(Object callHandle) {
    return (Boolean) invokeNonNull(members.requireMethod(callHandle, "isCanceled"), callHandle);
  }

  /** Returns whether the call timeout, which was added in 3.12, has expired. */
  public boolean isExpired(Object chain) {
    Object call = members.readOptionalField(chain, "call");
    Object transmitter = members.readOptionalField(call, "transmitter");
    Object timeoutAtNanos =
        members.readOptionalField(
            members.readOptionalField(transmitter != null ? transmitter : call, "timeout"),
            "timeoutAt");
    return timeoutAtNanos != null
        && (Long) timeoutAtNanos != 0
        && System.nanoTime() - (Long) timeoutAtNanos >= 0;
  }

  /**
   * Returns the object that holds the cookie store and similar settings. An interceptor of OkHttp 5
   * may replace them.
   */
  public Object getSettingsHolder(Object chain, Object callHandle) {
    return members.hasField(chain, "cookieJar")
        ? chain
        : members.readRequiredField(callHandle, "client");
  }
}
