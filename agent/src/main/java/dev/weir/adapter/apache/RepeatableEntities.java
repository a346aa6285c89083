package dev.weir.adapter.apache;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetter;
import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.isInstanceOf;
import static dev.weir.adapter.apache.ApacheReflection.readField;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Identifies the request entities that write the same bytes every time. */
final class RepeatableEntities {
  private RepeatableEntities() {}

  /** Returns whether {@code entity}, or null for none, can be sent again. */
  static boolean isReplayable(@Nullable Object entity) {
    return entity == null
        || (Boolean.TRUE.equals(invokeGetter(entity, "isRepeatable")) && !mayReadStream(entity));
  }

  /**
   * Two of the client's entities report that they are repeatable regardless of their content: a
   * template with any callback, and a multipart whose parts all have a length.
   */
  static boolean mayReadStream(@Nullable Object entity) {
    if (isInstanceOf(entity, "BufferedHttpEntity")) {
      return false;
    }
    if (isInstanceOf(entity, "HttpEntityWrapper")) {
      return mayReadStream(readField(entity, "wrappedEntity"));
    }
    List<?> parts = (List<?>) readField(readField(entity, "multipart"), "parts");
    return isInstanceOf(entity, "EntityTemplate")
        || (parts != null && !parts.stream().allMatch(RepeatableEntities::hasReplayableBody));
  }

  private static boolean hasReplayableBody(Object part) {
    return isInstanceOf(
        invokeGetterIfPresent(part, "getBody"),
        "ByteArrayBody",
        "StringBody",
        "FileBody",
        "PathBody");
  }
}
