package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An HTTP response that is returned without contacting a server. Callers must not modify its
 * headers or body.
 */
public final class StaticResponse extends ValueObject {
  public final int status;

  /**
   * Case-insensitive names. Includes the content type, but not the content length or other framing
   * headers.
   */
  public final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public final byte[] body;

  public StaticResponse(int status, Map<String, List<String>> headers, byte[] body) {
    this.status = status;
    this.body = body;
    for (Map.Entry<String, List<String>> header : headers.entrySet()) {
      this.headers.put(header.getKey(), new ArrayList<>(header.getValue()));
    }
  }

  public StaticResponse withHeader(String name, String value) {
    StaticResponse copy = new StaticResponse(status, headers, body);
    copy.headers.put(name, Collections.singletonList(value));
    return copy;
  }

  @Override
  protected List<?> listValues() {
    // The entries are compared as a list, because the map ignores the case of names.
    return Arrays.asList(status, new ArrayList<>(headers.entrySet()), ByteBuffer.wrap(body));
  }
}
