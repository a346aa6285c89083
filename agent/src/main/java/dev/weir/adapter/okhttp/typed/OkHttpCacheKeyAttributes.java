package dev.weir.adapter.okhttp.typed;

import dev.weir.adapter.okhttp.OkHttpMembers;
import dev.weir.adapter.spi.ObjectIds;
import dev.weir.event.OneTimeWarnings;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import okhttp3.Cookie;
import okhttp3.CookieJar;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that identify the caller of an OkHttp request in a {@code last-good} cache key.
 */
final class OkHttpCacheKeyAttributes {
  private static final String LOGGING_INTERCEPTOR = "okhttp3.logging.HttpLoggingInterceptor";

  final Map<String, List<String>> attributes;

  private final List<String> cookies;
  private final boolean hasCookieStore;

  /** Null if the client has a network interceptor, which could add anything to the request. */
  static @Nullable OkHttpCacheKeyAttributes of(
      TypedOkHttpAdapter adapter, Request request, Interceptor.Chain chain, Object callHandle) {
    OkHttpClient client = (OkHttpClient) adapter.members.readRequiredField(callHandle, "client");
    for (Interceptor interceptor : client.networkInterceptors()) {
      if (!interceptor.getClass().getName().equals(LOGGING_INTERCEPTOR)) {
        OneTimeWarnings.warnOnce(
            "last-good keeps nothing for an OkHttp client with the network interceptor "
                + interceptor.getClass().getName()
                + ": it may add credentials");
        return null;
      }
    }
    return new OkHttpCacheKeyAttributes(
        request, adapter.members, adapter.internals.getSettingsHolder(chain, callHandle));
  }

  private OkHttpCacheKeyAttributes(Request request, OkHttpMembers members, Object settings) {
    CookieJar cookieStore = (CookieJar) members.readRequiredField(settings, "cookieJar");
    hasCookieStore = cookieStore != CookieJar.NO_COOKIES;
    cookies = loadCookies(request, cookieStore);
    attributes = new HashMap<>(request.headers().toMultimap());
    attributes.put("cookie", cookies);

    // These settings select the server, or the client certificate that is presented to it.
    attributes.put(
        ":proxy", Collections.singletonList("" + members.readOptionalField(settings, "proxy")));
    attributes.put(
        ":proxies", ObjectIds.getId(members.readOptionalField(settings, "proxySelector")));
    attributes.put(":dns", ObjectIds.getId(members.readOptionalField(settings, "dns")));
    attributes.put(
        ":sockets", ObjectIds.getId(members.readOptionalField(settings, "socketFactory")));
    if (request.isHttps()) {
      Object sslSocketFactory = members.readOptionalField(settings, "sslSocketFactory");
      attributes.put(
          ":tls",
          ObjectIds.getId(
              sslSocketFactory != null
                  ? sslSocketFactory
                  : members.readOptionalField(settings, "sslSocketFactoryOrNull")));
    }
  }

  /** Cookies from {@code cookieStore} replace the request's {@code Cookie} header. */
  private static List<String> loadCookies(Request request, CookieJar cookieStore) {
    StringJoiner cookieHeader = new StringJoiner("; ");
    for (Cookie cookie : cookieStore.loadForRequest(request.url())) {
      cookieHeader.add(cookie.name() + "=" + cookie.value());
    }
    return cookieHeader.length() == 0
        ? request.headers("cookie")
        : Collections.singletonList(cookieHeader.toString());
  }

  /**
   * Returns whether {@code response} was requested with exactly these attributes. It was not if an
   * authenticator ran, a redirect may have added other cookies, or the cookie store changed in the
   * meantime.
   */
  boolean matchesResponse(Response response) {
    Response firstResponse = response;
    for (Response prior; (prior = firstResponse.priorResponse()) != null; firstResponse = prior) {
      if (hasCookieStore || prior.code() == 401 || prior.code() == 407) {
        return false;
      }
    }
    Response networkResponse = firstResponse.networkResponse();
    return networkResponse != null && networkResponse.request().headers("cookie").equals(cookies);
  }
}
