package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.Field;
import java.net.HttpURLConnection;
import java.net.URLConnection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields of the JDK's connection. Its getters hide credentials, and may send the request. */
@SuppressWarnings("ImmutableEnumChecker") // A field is made accessible before it is shared.
enum ConnectionField {
  URL(URLConnection.class, "url"),
  CONNECTED(URLConnection.class, "connected"),
  STATUS(HttpURLConnection.class, "responseCode"),
  REASON(HttpURLConnection.class, "responseMessage"),
  REQUEST_HEADERS("requests"),
  RESPONSE_HEADERS("responses"),
  CLIENT("http"),
  PROXY("instProxy"),
  CONNECT_TIMEOUT("connectTimeout"),
  READ_TIMEOUT("readTimeout"),
  BUFFERED_OUTPUT("poster"),
  STREAMED_OUTPUT("strOutputStream"),
  INPUT("inputStream"),
  BUFFERED_ERROR("errorStream"),
  CACHED_INPUT("cachedInputStream"),
  FAILURE("rememberedException"),
  FAILED_ONCE("failedOnce"),
  COOKIE_HANDLER("cookieHandler"),
  CREDENTIALS("currentServerCredentials");

  final Field field;

  ConnectionField(String name) {
    this(ReflectionUtils.requireClass(UrlConnectionModule.HTTP_CONNECTION_CLASS, null), name);
  }

  ConnectionField(Class<?> owner, String name) {
    field = ReflectionUtils.requireField(owner, name);
  }

  @Nullable Object get(HttpURLConnection connection) {
    return ReflectionUtils.readField(field, connection);
  }

  Object getRequired(HttpURLConnection connection) {
    return Objects.requireNonNull(get(connection));
  }

  void set(HttpURLConnection connection, @Nullable Object value) {
    ReflectionUtils.writeField(field, connection, value);
  }
}
