package dev.weir.adapter.apache;

import static java.util.Objects.requireNonNull;

import dev.weir.weave.link.TypedAdapterLoader;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Links a typed class to the copy of the library that declares the class passed to {@code find}.
 */
final class ApacheAdapterLoader<T> extends TypedAdapterLoader<T> {
  private final ApacheVersion version;

  /** {@code relativeClassName} is relative to the {@code typed} package. */
  ApacheAdapterLoader(ApacheVersion version, Class<T> adapterType, String relativeClassName) {
    super("Apache HttpClient", adapterType, "dev.weir.adapter.apache.typed." + relativeClassName);
    this.version = version;
  }

  @Override
  protected @Nullable Class<?> findAnchorClass(Class<?> type) {
    return version.containsType(type) ? type : null;
  }

  @Override
  protected Map<String, String> getPackageMapping(Class<?> anchorClass) {
    return Collections.singletonMap(
        version.originalRootPackage,
        requireNonNull(version.relocationDetector.findRootPackage(anchorClass)));
  }
}
