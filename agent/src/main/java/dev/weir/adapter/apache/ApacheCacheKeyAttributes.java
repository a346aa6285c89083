package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.readField;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects everything that a client of version 4 or 5 could add to a request, for a {@code
 * last-good} cache key. The getters are called by name, because each exists in some versions only.
 */
final class ApacheCacheKeyAttributes {
  private static final String[] CONFIG_GETTERS = {
    "getCookieSpec", "isAuthenticationEnabled", "isContentCompressionEnabled", "isRedirectsEnabled"
  };

  private final Object client;
  private final HttpCoreRequestView request;
  private final @Nullable Object context;

  private ApacheCacheKeyAttributes(
      Object client, HttpCoreRequestView request, @Nullable Object context) {
    this.client = client;
    this.request = request;
    this.context = context;
  }

  /** See {@link CredentialCollector#toKeyAttributes}. */
  static @Nullable Map<String, List<String>> of(
      Object client, HttpCoreRequestView request, @Nullable Object context) {
    return new ApacheCacheKeyAttributes(client, request, context).collectAttributes();
  }

  private @Nullable Map<String, List<String>> collectAttributes() {
    CredentialCollector collector = new CredentialCollector();
    // A client from before 4.3 creates its components lazily, on first access.
    invokeGetterIfPresent(client, "getRequestInterceptorCount");
    collector.addPipeline(client);
    Object cookieStore = findComponent("getCookieStore", "cookieStore", "http.cookie-store");
    collector.addCookies(invokeGetterIfPresent(cookieStore, "getCookies"));
    collector.addValue(
        findComponent(
            "getCredentialsProvider", "credentialsProvider", "http.auth.credentials-provider"));
    collector.addValue(findInContext("getAuthCache", "http.auth.auth-cache"));
    collector.addValue(findInContext("getUserToken", "http.user-token"));
    collector.addAuthStates(findInContext("getTargetAuthState", "http.auth.target-scope"));
    collector.addAuthStates(findInContext("getAuthExchanges", "http.auth.exchanges"));
    Object config = invokeGetterIfPresent(request.getMessage(), "getConfig");
    config = config != null ? config : findInContext("getRequestConfig", "http.request-config");
    config = config != null ? config : readField(client, "defaultConfig");
    for (String configGetter : CONFIG_GETTERS) {
      collector.addValue(invokeGetterIfPresent(config, configGetter));
    }
    collector.addValue(invokeGetterIfPresent(request.getMessage(), "getAuthority"));
    collector.addLegacyParameters(name -> request.findLegacyParameter(client, name));
    return collector.toKeyAttributes(client, request.headers);
  }

  private @Nullable Object findComponent(String getter, String field, String attribute) {
    Object component = findInContext(getter, attribute);
    component = component != null ? component : invokeGetterIfPresent(client, getter);
    return component != null ? component : readField(client, field);
  }

  private @Nullable Object findInContext(String getter, String attribute) {
    Object value = invokeGetterIfPresent(context, getter);
    return value != null || context == null
        ? value
        : request.getContextAttribute(context, attribute);
  }
}
