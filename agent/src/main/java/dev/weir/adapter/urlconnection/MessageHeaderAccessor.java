package dev.weir.adapter.urlconnection;

import static dev.weir.adapter.spi.ReflectionUtils.invokeMethod;
import static dev.weir.adapter.spi.ReflectionUtils.readField;
import static dev.weir.adapter.spi.ReflectionUtils.requireField;
import static dev.weir.adapter.spi.ReflectionUtils.requireMethod;
import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accesses the JDK's {@code MessageHeader} of a request or response. It does not keep its
 * connection reachable.
 */
final class MessageHeaderAccessor {
  private static final Class<?> MESSAGE_HEADER_TYPE =
      ConnectionField.REQUEST_HEADERS.field.getType();
  private static final Method FIND_VALUE =
      requireMethod(MESSAGE_HEADER_TYPE, "findValue", String.class);
  private static final Field COUNT = requireField(MESSAGE_HEADER_TYPE, "nkeys");
  private static final Field NAMES = requireField(MESSAGE_HEADER_TYPE, "keys");
  private static final Field VALUES = requireField(MESSAGE_HEADER_TYPE, "values");
  private static final Method ADD =
      requireMethod(MESSAGE_HEADER_TYPE, "add", String.class, String.class);
  private static final Method SET =
      requireMethod(MESSAGE_HEADER_TYPE, "set", String.class, String.class);
  private static final Method RESET = requireMethod(MESSAGE_HEADER_TYPE, "reset");

  private final Object messageHeader;

  private MessageHeaderAccessor(Object messageHeader) {
    this.messageHeader = messageHeader;
  }

  static MessageHeaderAccessor ofRequest(HttpURLConnection connection) {
    return new MessageHeaderAccessor(ConnectionField.REQUEST_HEADERS.getRequired(connection));
  }

  static MessageHeaderAccessor ofResponse(HttpURLConnection connection) {
    return new MessageHeaderAccessor(ConnectionField.RESPONSE_HEADERS.getRequired(connection));
  }

  @Nullable String findValue(String name) {
    return (String) invokeMethod(FIND_VALUE, messageHeader, name);
  }

  /** A status line has no name. */
  void add(@Nullable String name, @Nullable String value) {
    invokeMethod(ADD, messageHeader, name, value);
  }

  void set(String name, String value) {
    invokeMethod(SET, messageHeader, name, value);
  }

  void clear() {
    invokeMethod(RESET, messageHeader);
  }

  /** Returns alternating names and values, in header order. */
  List<@Nullable String> toNameValueList() {
    int count = (Integer) requireNonNull(readField(COUNT, messageHeader));
    String[] names = (String[]) readField(NAMES, messageHeader);
    String[] values = (String[]) readField(VALUES, messageHeader);
    List<@Nullable String> pairs = new ArrayList<>(2 * count);
    for (int i = 0; names != null && values != null && i < count; i++) {
      pairs.add(names[i]);
      pairs.add(values[i]);
    }
    return pairs;
  }

  Map<String, List<String>> toMap() {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    List<@Nullable String> pairs = toNameValueList();
    for (int i = 0; i < pairs.size(); i += 2) {
      String name = pairs.get(i);
      String value = pairs.get(i + 1);
      if (name != null) {
        headers.computeIfAbsent(name, key -> new ArrayList<>()).add(value == null ? "" : value);
      }
    }
    return headers;
  }
}
