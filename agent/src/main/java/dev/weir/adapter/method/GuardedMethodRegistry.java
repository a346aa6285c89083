package dev.weir.adapter.method;

import dev.weir.engine.Engine;
import dev.weir.rule.match.MethodSignature;
import dev.weir.weave.type.TypeInfo;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every method that a rule has ever matched, each bound to the active rules. */
public final class GuardedMethodRegistry {
  private final Engine engine;
  private final Map<String, GuardedMethodAdvice> adviceByMethod = new HashMap<>();

  public GuardedMethodRegistry(Engine engine) {
    this.engine = engine;
  }

  private static String createKey(TypeInfo.MethodInfo method) {
    return getStableName(method.owner) + "." + method.name + method.descriptor;
  }

  /**
   * A proxy class has a new name in each deployment, so it is identified by the types that it
   * proxies.
   */
  private static String getStableName(TypeInfo type) {
    int cglibIndex = type.name.indexOf("CGLIB$$");
    if (cglibIndex >= 0) {
      return type.name.substring(0, cglibIndex) + type.supertypes;
    }
    return type.supertypes.contains("java.lang.reflect.Proxy")
        ? type.supertypes.toString()
        : type.name;
  }

  synchronized @Nullable GuardedMethodAdvice findAdvice(TypeInfo.MethodInfo method) {
    return adviceByMethod.get(createKey(method));
  }

  /**
   * Registers a {@code signature} under which rules match {@code method}, and returns whether it is
   * new.
   */
  synchronized boolean registerSignature(
      TypeInfo.MethodInfo method, MethodSignature signature, @Nullable String receiver) {
    GuardedMethodAdvice advice = findAdvice(method);
    if (advice == null) {
      advice = new GuardedMethodAdvice(engine, method);
      adviceByMethod.put(createKey(method), advice);
    }
    boolean isNew = advice.addSignature(signature, receiver);
    if (isNew) {
      advice.bind(engine.getRules());
    }
    return isNew;
  }

  public synchronized void rebind() {
    for (GuardedMethodAdvice advice : adviceByMethod.values()) {
      advice.bind(engine.getRules());
    }
  }
}
