package dev.weir.config.remote;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.weir.config.RemoteRulesContent;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small JSON object that contains one long string. Error messages never quote it, because it may
 * contain a token.
 */
final class BoundedJson {
  /** Large enough for rules of the maximum size after encoding. */
  static final int MAX_BYTES = 2 * RemoteRulesContent.MAX_BYTES;

  /** The parser's heap and stack usage grow with the number of bytes outside string literals. */
  private static final int MAX_STRUCTURAL_BYTES = 2000;

  private final JsonObject object;

  private BoundedJson(JsonObject object) {
    this.object = object;
  }

  static BoundedJson parse(byte[] bytes) throws IOException {
    if (countStructuralBytes(bytes) > MAX_STRUCTURAL_BYTES) {
      throw createFormatException();
    }
    try {
      return new BoundedJson(JsonParser.object().from(new String(bytes, StandardCharsets.UTF_8)));
    } catch (JsonParserException e) {
      throw createFormatException();
    }
  }

  private static int countStructuralBytes(byte[] bytes) {
    int count = 0;
    boolean inString = false;
    for (int i = 0; i < bytes.length; i++) {
      count += inString ? 0 : 1;
      if (bytes[i] == '"') {
        inString = !inString;
      } else if (inString && bytes[i] == '\\') {
        i++;
      }
    }
    return count;
  }

  static IOException createFormatException() {
    return new IOException("the response is not the JSON that was expected");
  }

  /**
   * Returns the string, number or boolean at the dotted {@code path} as a string, or null if there
   * is none.
   */
  @Nullable String findString(String path) {
    Object value = object;
    for (String name : path.split("\\.", -1)) {
      value = value instanceof JsonObject ? ((JsonObject) value).get(name) : null;
    }
    return value == null || value instanceof Map || value instanceof List ? null : value.toString();
  }

  /** Returns the first object of the array {@code name}, or null if there is none. */
  @Nullable BoundedJson findFirstObject(String name) {
    JsonArray items = object.getArray(name, new JsonArray());
    JsonObject item = items.isEmpty() ? null : items.getObject(0);
    return item == null ? null : new BoundedJson(item);
  }
}
