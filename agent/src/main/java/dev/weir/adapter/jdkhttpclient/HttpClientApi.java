package dev.weir.adapter.jdkhttpclient;

import static dev.weir.adapter.spi.ReflectionUtils.requireMethod;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reflective access to {@code java.net.http}, which Java 8 bytecode cannot reference. This class is
 * loaded only once that API is in use.
 */
final class HttpClientApi {
  private static final @Nullable ClassLoader LOADER = HttpClientApi.class.getClassLoader();

  static final Class<?> CLIENT = loadHttpType("HttpClient");
  static final Class<?> REQUEST = loadHttpType("HttpRequest");
  static final Class<?> BUILDER = loadHttpType("HttpRequest$Builder");
  static final Class<?> BODY_PUBLISHER = loadHttpType("HttpRequest$BodyPublisher");
  static final Class<?> RESPONSE = loadHttpType("HttpResponse");
  static final Class<?> RESPONSE_INFO = loadHttpType("HttpResponse$ResponseInfo");
  static final Class<?> BODY_HANDLER = loadHttpType("HttpResponse$BodyHandler");
  static final Class<?> BODY_SUBSCRIBER = loadHttpType("HttpResponse$BodySubscriber");
  static final Class<?> SUBSCRIPTION = loadFlowType("Subscription");

  /** Null before Java 13. */
  static final @Nullable Class<?> TRUSTED_SUBSCRIBER =
      ReflectionUtils.findClass(
          JdkHttpClientModule.PACKAGE + ".ResponseSubscribers$TrustedSubscriber", LOADER);

  static final Method GET_COOKIE_HANDLER = requireMethod(CLIENT, "cookieHandler");
  static final Method GET_AUTHENTICATOR = requireMethod(CLIENT, "authenticator");
  static final Method GET_REDIRECT_POLICY = requireMethod(CLIENT, "followRedirects");
  static final Method GET_SSL_CONTEXT = requireMethod(CLIENT, "sslContext");

  static final Method GET_URI = requireMethod(REQUEST, "uri");
  static final Method GET_METHOD = requireMethod(REQUEST, "method");
  static final Method GET_REQUEST_HEADERS = requireMethod(REQUEST, "headers");
  static final Method GET_BODY_PUBLISHER = requireMethod(REQUEST, "bodyPublisher");
  static final Method GET_CONTENT_LENGTH = requireMethod(BODY_PUBLISHER, "contentLength");
  static final Method GET_TIMEOUT = requireMethod(REQUEST, "timeout");
  static final Method GET_VERSION = requireMethod(REQUEST, "version");
  static final Method GET_EXPECT_CONTINUE = requireMethod(REQUEST, "expectContinue");
  static final Method NEW_BUILDER = requireMethod(REQUEST, "newBuilder", URI.class);

  static final Method ADD_HEADER = requireMethod(BUILDER, "header", String.class, String.class);
  static final Method SET_HEADER = requireMethod(BUILDER, "setHeader", String.class, String.class);
  static final Method SET_METHOD = requireMethod(BUILDER, "method", String.class, BODY_PUBLISHER);
  static final Method SET_TIMEOUT = requireMethod(BUILDER, "timeout", Duration.class);
  static final Method SET_VERSION =
      requireMethod(BUILDER, "version", loadHttpType("HttpClient$Version"));
  static final Method SET_EXPECT_CONTINUE = requireMethod(BUILDER, "expectContinue", boolean.class);
  static final Method BUILD = requireMethod(BUILDER, "build");

  static final Method GET_STATUS = requireMethod(RESPONSE, "statusCode");
  static final Method GET_RESPONSE_HEADERS = requireMethod(RESPONSE, "headers");
  static final Method GET_PREVIOUS_RESPONSE = requireMethod(RESPONSE, "previousResponse");
  static final Method GET_INFO_STATUS = requireMethod(RESPONSE_INFO, "statusCode");
  static final Method GET_INFO_HEADERS = requireMethod(RESPONSE_INFO, "headers");
  static final Method CREATE_HEADERS =
      requireMethod(loadHttpType("HttpHeaders"), "of", Map.class, BiPredicate.class);
  static final Method PARSE_VERSION =
      requireMethod(loadHttpType("HttpClient$Version"), "valueOf", String.class);

  static final Method APPLY = requireMethod(BODY_HANDLER, "apply", RESPONSE_INFO);
  static final Method GET_BODY = requireMethod(BODY_SUBSCRIBER, "getBody");
  static final Method ON_SUBSCRIBE =
      requireMethod(loadFlowType("Subscriber"), "onSubscribe", SUBSCRIPTION);
  static final Method ON_NEXT = requireMethod(loadFlowType("Subscriber"), "onNext", Object.class);
  static final Method ON_ERROR =
      requireMethod(loadFlowType("Subscriber"), "onError", Throwable.class);
  static final Method SUBSCRIBE =
      requireMethod(loadFlowType("Publisher"), "subscribe", loadFlowType("Subscriber"));
  static final Method CANCEL = requireMethod(SUBSCRIPTION, "cancel");

  static final Method NO_BODY = requireMethod(loadHttpType("HttpRequest$BodyPublishers"), "noBody");
  static final Method OF_BYTE_ARRAY =
      requireMethod(loadHttpType("HttpRequest$BodyPublishers"), "ofByteArray", byte[].class);
  static final Method OF_PUBLISHER =
      requireMethod(loadHttpType("HttpResponse$BodySubscribers"), "ofPublisher");
  static final Method DISCARDING =
      requireMethod(loadHttpType("HttpResponse$BodySubscribers"), "discarding");

  private static final Method AS_MAP = requireMethod(loadHttpType("HttpHeaders"), "map");
  private static final Class<?> TIMEOUT_EXCEPTION = loadHttpType("HttpTimeoutException");

  private HttpClientApi() {}

  private static Class<?> loadHttpType(String name) {
    return ReflectionUtils.requireClass("java.net.http." + name, LOADER);
  }

  private static Class<?> loadFlowType(String name) {
    return ReflectionUtils.requireClass("java.util.concurrent.Flow$" + name, LOADER);
  }

  /**
   * Invokes {@code method}, which may be application code, and propagates its exception unwrapped.
   */
  static @Nullable Object invokeUnwrapped(
      Method method, Object target, @Nullable Object... arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  static @Nullable Object getOptionalValue(Method getter, Object target) {
    return ((Optional<?>) ReflectionUtils.invokeNonNull(getter, target)).orElse(null);
  }

  /** Returns the headers of {@code message} as a case-insensitive map. */
  @SuppressWarnings("unchecked")
  static Map<String, List<String>> getHeaderMap(Method getter, Object message) {
    return (Map<String, List<String>>)
        ReflectionUtils.invokeNonNull(AS_MAP, ReflectionUtils.invokeNonNull(getter, message));
  }

  static Throwable createTimeoutException(String message) {
    try {
      return (Throwable) TIMEOUT_EXCEPTION.getConstructor(String.class).newInstance(message);
    } catch (ReflectiveOperationException e) {
      // The constructor is part of the public API.
      throw new IllegalStateException(e);
    }
  }
}
