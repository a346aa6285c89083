package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.adapter.spi.ReflectionUtils;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The requests of version 4 or 5 to which the client passes a handle for aborting the exchange. */
public final class AbortableRequests {
  private static final String[] ABORTABLE_TYPE_NAMES = {
    "client.methods.HttpExecutionAware",
    "client.methods.AbortableHttpRequest",
    "core5.concurrent.CancellableDependency"
  };

  /** The abortable types that exist in the library of a client class. */
  private static final ClassValue<List<Class<?>>> ABORTABLE_TYPES =
      new ClassValue<List<Class<?>>>() {
        @Override
        protected List<Class<?>> computeValue(Class<?> clientClass) {
          String rootPackage = ApacheVersion.findRootPackage(clientClass);
          List<Class<?>> types = new ArrayList<>();
          for (String name : ABORTABLE_TYPE_NAMES) {
            Class<?> type =
                ReflectionUtils.findClass(rootPackage + name, clientClass.getClassLoader());
            if (type != null) {
              types.add(type);
            }
          }
          return types;
        }
      };

  private static final List<String> ABORT_METHODS =
      Arrays.asList(
          "setCancellable",
          "setConnectionRequest",
          "setReleaseTrigger",
          "setDependency",
          "isAborted",
          "isCancelled",
          "abort",
          "cancel");

  private AbortableRequests() {}

  static boolean isAbortable(Object request) {
    return isInstanceOf(
        request, "HttpExecutionAware", "AbortableHttpRequest", "CancellableDependency");
  }

  static boolean isAborted(Object request) {
    return Boolean.TRUE.equals(invokeGetterIfPresent(request, "isAborted"));
  }

  /**
   * Wraps {@code basicRequest} as an abortable request that has the configuration of {@code
   * original}, and is aborted with it. The wrapper is a dynamic proxy, so that it keeps the
   * application's interfaces.
   */
  public static Object wrapAsAbortable(
      Class<?> clientClass, Object basicRequest, Object original, ApacheAttemptState attemptState) {
    boolean isOriginalAbortable = isAbortable(original);
    Set<Class<?>> types = ApacheReflection.getPublicInterfaces(basicRequest);
    for (Class<?> type : ABORTABLE_TYPES.get(clientClass)) {
      if (!isOriginalAbortable || type.isInstance(original)) {
        types.add(type);
      }
    }
    Class<?> configurableType = ApacheReflection.findSupertype(original, "Configurable");
    if (configurableType != null) {
      types.add(configurableType);
    }
    return ProxyHandler.createProxy(
        ApacheVersion.isApacheType(basicRequest.getClass()) ? clientClass : basicRequest.getClass(),
        types,
        (method, arguments) -> {
          String name = method.getName();
          if (!ABORT_METHODS.contains(name)) {
            return ExternalCalls.invokeExternal(
                method, name.equals("getConfig") ? original : basicRequest, arguments);
          }
          if (isOriginalAbortable) {
            return ExternalCalls.invokeExternal(method, original, arguments);
          }
          if (arguments.length == 1) {
            attemptState.adapter.onJoinPoint(
                ApacheJoinPoint.ABORT_HANDLE, attemptState, basicRequest, arguments, null);
          }
          return method.getReturnType() == boolean.class ? attemptState.isAborted() : null;
        });
  }
}
