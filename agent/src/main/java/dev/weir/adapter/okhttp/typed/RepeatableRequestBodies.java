package dev.weir.adapter.okhttp.typed;

import dev.weir.adapter.okhttp.OkHttpMembers;
import dev.weir.adapter.spi.ReflectionUtils;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the request bodies that write the same bytes every time. An application's own subclass
 * never qualifies: one that reads a stream rarely overrides {@code isOneShot}, and its {@code
 * contentLength} may be the number of bytes that remain.
 */
final class RepeatableRequestBodies {
  private static final String RETROFIT_WRAPPER = ".RequestBuilder$ContentTypeOverridingRequestBody";

  /**
   * The field types of OkHttp's byte, string and path bodies, whose class names vary by version.
   */
  private static final List<String> REPLAYABLE_FIELD_TYPES =
      Arrays.asList(
          int.class.getName(),
          byte[].class.getName(),
          "okhttp3.MediaType",
          "okio.ByteString",
          "okio.FileSystem",
          "okio.Path");

  private RepeatableRequestBodies() {}

  /** Body classes are recognized by name, because a minimized jar may lack any of them. */
  static boolean isReplayable(@Nullable RequestBody body, OkHttpMembers members) {
    if (body == null) {
      return true;
    }
    String className = body.getClass().getName();
    if (className.equals("okhttp3.MultipartBody")) {
      for (Object part : (List<?>) members.readRequiredField(body, "parts")) {
        if (!isReplayable((RequestBody) members.readRequiredField(part, "body"), members)) {
          return false;
        }
      }
      return true;
    }
    if (className.equals("okhttp3.internal.http.GzipRequestBody")) {
      return isReplayable((RequestBody) members.readRequiredField(body, "delegate"), members);
    }
    if (className.endsWith(RETROFIT_WRAPPER)) {
      return hasReplayableDelegate(body, members);
    }
    return className.equals("okhttp3.FormBody")
        || (className.startsWith("okhttp3.RequestBody$") && hasOnlyReplayableFields(body, members));
  }

  private static boolean hasReplayableDelegate(RequestBody wrapper, OkHttpMembers members) {
    try {
      return isReplayable(
          (RequestBody)
              ReflectionUtils.readField(
                  ReflectionUtils.requireField(wrapper.getClass(), "delegate"), wrapper),
          members);
    } catch (RuntimeException e) {
      // Retrofit is in a module that is not open, or an obfuscator has renamed the field.
      return false;
    }
  }

  private static boolean hasOnlyReplayableFields(RequestBody body, OkHttpMembers members) {
    for (Field field : body.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !isReplayableField(body, field, members)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isReplayableField(RequestBody body, Field field, OkHttpMembers members) {
    // A pipe or a device can be read only once.
    return field.getType() == File.class
        ? ((File) members.readRequiredField(body, field.getName())).isFile()
        : REPLAYABLE_FIELD_TYPES.contains(field.getType().getName());
  }
}
