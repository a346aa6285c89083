package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a connection before its first phase. A used connection cannot be reset through its
 * API, and the application holds a reference to it. Every field is saved, so that on any JDK no
 * state of one attempt remains for the next.
 */
final class ConnectionSnapshot {
  /** The application may still change these fields between phases. */
  private static final List<String> MUTABLE_SETTINGS =
      Arrays.asList("connectTimeout", "readTimeout", "instanceFollowRedirects");

  private static final List<Field> FIELDS = collectFields();

  private final @Nullable Object[] values = new Object[FIELDS.size()];
  private final List<@Nullable String> requestHeaderPairs;

  ConnectionSnapshot(HttpURLConnection connection) {
    for (int i = 0; i < values.length; i++) {
      values[i] = ReflectionUtils.readField(FIELDS.get(i), connection);
    }
    requestHeaderPairs = MessageHeaderAccessor.ofRequest(connection).toNameValueList();
  }

  private static List<Field> collectFields() {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = ConnectionField.CLIENT.field.getDeclaringClass();
        type != null;
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0
            && !MUTABLE_SETTINGS.contains(field.getName())) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    }
    return fields;
  }

  /** Also returns null if this JDK has no field {@code fieldName}. */
  @Nullable Object getFieldValue(String fieldName) {
    for (int i = 0; i < values.length; i++) {
      if (FIELDS.get(i).getName().equals(fieldName)) {
        return values[i];
      }
    }
    return null;
  }

  void restore(HttpURLConnection connection) {
    for (int i = 0; i < values.length; i++) {
      ReflectionUtils.writeField(FIELDS.get(i), connection, values[i]);
    }
    MessageHeaderAccessor.ofResponse(connection).clear();
    MessageHeaderAccessor requestHeaders = MessageHeaderAccessor.ofRequest(connection);
    requestHeaders.clear();
    for (int i = 0; i < requestHeaderPairs.size(); i += 2) {
      requestHeaders.add(requestHeaderPairs.get(i), requestHeaderPairs.get(i + 1));
    }
  }
}
