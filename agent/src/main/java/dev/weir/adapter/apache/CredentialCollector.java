package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetter;
import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static dev.weir.adapter.apache.ApacheReflection.readField;

import dev.weir.adapter.spi.ObjectIds;
import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.event.OneTimeWarnings;
import java.lang.reflect.Method;
import java.net.Authenticator;
import java.nio.charset.Charset;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serializes the credentials and other user-specific state of a client. If any component cannot be
 * inspected, the whole result is unknown.
 */
public final class CredentialCollector {
  /** The types of the components that process an outbound request. */
  private static final String[] PIPELINE_TYPES = {
    "ClientExecChain",
    "InternalClientExec",
    "ExecChainElement",
    "ExecChainHandler",
    "AsyncExecChainElement",
    "AsyncExecChainHandler",
    "HttpRequestExecutor",
    "HttpRequestInterceptor"
  };

  private static final String[] LEGACY_PARAMETER_NAMES = {
    "http.default-headers",
    "http.virtual-host",
    "http.protocol.cookie-policy",
    "http.protocol.handle-authentication",
    "http.authentication.credential-provider"
  };

  private final List<String> values = new ArrayList<>();
  private final Set<Object> visitedObjects = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean hasOpaqueComponent;

  /**
   * Returns the attributes that identify the caller in a {@code last-good} cache key: the request's
   * headers, the client, and the collected values. Returns null if application code can influence
   * what the client adds to the request.
   */
  public @Nullable Map<String, List<String>> toKeyAttributes(
      Object client, ApacheHeaders<?> requestHeaders) {
    if (hasOpaqueComponent) {
      return null;
    }
    Map<String, List<String>> attributes = requestHeaders.toMap();
    attributes.put(":client", ObjectIds.getId(client));
    attributes.put(":traits", values);
    return attributes;
  }

  /** Adds the {@code HttpParams} of versions before 4.3 that affect credentials or cookies. */
  public void addLegacyParameters(Function<String, @Nullable Object> parameterLookup) {
    for (String name : LEGACY_PARAMETER_NAMES) {
      addValue(parameterLookup.apply(name));
    }
  }

  public boolean requireApache(Object component) {
    boolean isApache = ApacheVersion.isUnambiguousApacheType(component.getClass());
    if (!isApache) {
      markOpaque(component);
    }
    return isApache;
  }

  private void markOpaque(Object component) {
    if (hasOpaqueComponent) {
      return;
    }
    hasOpaqueComponent = true;
    OneTimeWarnings.warnOnce(
        "last-good caches no responses for an Apache HttpClient that uses "
            + component.getClass().getName()
            + ": it may add credentials");
  }

  /**
   * Traverses the client's execution chain to collect the headers that it adds, and to detect
   * application-supplied components.
   */
  void addPipeline(Object holder) {
    for (String field : ApacheReflection.getFieldNames(holder)) {
      for (Object component : toElementList(readField(holder, field))) {
        if (isInstanceOf(component, "Header")) {
          addValue(component);
        } else if (isInstanceOf(component, PIPELINE_TYPES)
            && visitedObjects.add(component)
            && requireApache(component)) {
          addPipeline(component);
        }
      }
    }
  }

  /**
   * Returns the elements of a collection or an array, or else {@code value} as the only element.
   */
  private static List<Object> toElementList(@Nullable Object value) {
    if (value instanceof Collection) {
      return new ArrayList<>((Collection<?>) value);
    }
    if (value instanceof Object[]) {
      return Arrays.asList((Object[]) value);
    }
    return value == null ? Collections.emptyList() : Collections.singletonList(value);
  }

  /** Omits the dates, which differ between cookie stores that hold the same session. */
  public void addCookies(@Nullable Object cookies) {
    for (Object cookie : toElementList(cookies)) {
      for (String getter : new String[] {"getName", "getValue", "getDomain", "getPath"}) {
        addValue(invokeGetter(cookie, getter));
      }
    }
    values.add("end");
  }

  /** Skips the empty authentication state that the client leaves in each context that it uses. */
  void addAuthStates(@Nullable Object states) {
    for (Object state :
        toElementList(states instanceof Map ? ((Map<?, ?>) states).values() : states)) {
      if (invokeGetter(state, "getAuthScheme") != null) {
        addValue(state);
      }
    }
    values.add("end");
  }

  public void addValue(@Nullable Object value) {
    String stringValue = toScalarString(value);
    if (stringValue != null || value == null) {
      values.add(stringValue == null ? "none" : "=" + stringValue);
    } else if (value instanceof Map) {
      addElements(((Map<?, ?>) value).entrySet());
    } else if (value instanceof Map.Entry) {
      addValue(((Map.Entry<?, ?>) value).getKey());
      addValue(((Map.Entry<?, ?>) value).getValue());
    } else if (value instanceof Collection || value instanceof Object[]) {
      addElements(value);
    } else if (visitedObjects.add(value) && requireApache(value)) {
      addFields(value);
    }
  }

  private void addElements(Object container) {
    toElementList(container).forEach(this::addValue);
    values.add("end");
  }

  private void addFields(Object holder) {
    Object authenticator =
        isInstanceOf(holder, "SystemDefaultCredentialsProvider") ? getDefaultAuthenticator() : null;
    if (authenticator != null) {
      markOpaque(authenticator);
    }
    values.add(holder.getClass().getName());
    for (String field : ApacheReflection.getFieldNames(holder)) {
      if (!field.equals("log")) {
        addValue(readField(holder, field));
      }
    }
  }

  /** Java 8 has no getter, and later versions make the field inaccessible. */
  private static @Nullable Object getDefaultAuthenticator() {
    Method getter = ReflectionUtils.findMethod(Authenticator.class, "getDefault");
    return getter != null
        ? ReflectionUtils.invokeMethod(getter, null)
        : ReflectionUtils.readField(
            ReflectionUtils.requireField(Authenticator.class, "theAuthenticator"),
            Authenticator.class);
  }

  private static @Nullable String toScalarString(@Nullable Object value) {
    if (value instanceof char[]) {
      return new String((char[]) value);
    }
    if (value instanceof byte[]) {
      return Arrays.toString((byte[]) value);
    }
    if (value instanceof Principal) {
      return ((Principal) value).getName();
    }
    return value instanceof CharSequence
            || value instanceof Number
            || value instanceof Boolean
            || value instanceof Enum
            || value instanceof Charset
        ? value.toString()
        : null;
  }
}
