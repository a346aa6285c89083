package dev.weir.adapter.servlet;

import dev.weir.weave.link.TypedAdapterLoader;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the adapter for a request class, by the {@code HttpServletRequest} that it implements. */
final class ServletAdapterLoader extends TypedAdapterLoader<ServletAdapter> {
  ServletAdapterLoader() {
    super(
        "the servlet API",
        ServletAdapter.class,
        "dev.weir.adapter.servlet.typed.TypedServletAdapter");
  }

  @Override
  protected @Nullable Class<?> findAnchorClass(Class<?> type) {
    String root = ServletModule.RELOCATION_DETECTOR.findRootPackage(type);
    if (root != null && type.getName().equals(root.concat("http.HttpServletRequest"))) {
      return type;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      Class<?> anchorClass = findAnchorClass(implemented);
      if (anchorClass != null) {
        return anchorClass;
      }
    }
    return type.getSuperclass() == null ? null : findAnchorClass(type.getSuperclass());
  }

  @Override
  protected Map<String, String> getPackageMapping(Class<?> anchorClass) {
    return Collections.singletonMap(
        "javax.servlet.",
        Objects.requireNonNull(ServletModule.RELOCATION_DETECTOR.findRootPackage(anchorClass)));
  }
}
