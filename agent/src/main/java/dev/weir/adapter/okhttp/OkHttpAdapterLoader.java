package dev.weir.adapter.okhttp;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.engine.Engine;
import dev.weir.weave.link.TypedAdapterLoader;
import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads an {@link OkHttpAdapter} for each copy of OkHttp. */
final class OkHttpAdapterLoader extends TypedAdapterLoader<OkHttpAdapter> {
  OkHttpAdapterLoader(Engine engine, Instrumentation instrumentation) {
    super(
        "OkHttp",
        OkHttpAdapter.class,
        "dev.weir.adapter.okhttp.typed.TypedOkHttpAdapter",
        engine,
        instrumentation);
  }

  @Override
  protected @Nullable Class<?> findAnchorClass(Class<?> type) {
    String root = OkHttpModule.OKHTTP.findRootPackage(type);
    return root == null
        ? null
        : ReflectionUtils.requireClass(root + "ResponseBody", type.getClassLoader());
  }

  /** Okio may have been relocated with OkHttp, apart from it, or not at all. */
  @Override
  protected Map<String, String> getPackageMapping(Class<?> responseBodyClass) {
    Class<?> sourceClass =
        ReflectionUtils.requireMethod(responseBodyClass, "source").getReturnType();
    Map<String, String> packageMapping = new HashMap<>();
    packageMapping.put("okhttp3.", getPackagePrefix(responseBodyClass));
    packageMapping.put("okio.", getPackagePrefix(sourceClass));
    return packageMapping;
  }

  private static String getPackagePrefix(Class<?> type) {
    return type.getName().substring(0, type.getName().lastIndexOf('.') + 1);
  }
}
