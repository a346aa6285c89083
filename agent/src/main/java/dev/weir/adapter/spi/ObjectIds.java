package dev.weir.adapter.spi;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Assigns IDs to objects in a {@code last-good} cache key, such as a socket factory with a client
 * certificate. Unlike hash codes, the IDs are unique.
 */
public final class ObjectIds {
  private static final WeakIdentityMap<List<String>> ASSIGNED_IDS = new WeakIdentityMap<>();
  private static long lastId;

  private ObjectIds() {}

  /** Returns the ID of {@code object} as a list of header values, which is empty for null. */
  public static synchronized List<String> getId(@Nullable Object object) {
    if (object == null) {
      return Collections.emptyList();
    }
    List<String> id = ASSIGNED_IDS.get(object);
    if (id == null) {
      id = Collections.singletonList(Long.toString(++lastId));
      ASSIGNED_IDS.put(object, id);
    }
    return id;
  }
}
