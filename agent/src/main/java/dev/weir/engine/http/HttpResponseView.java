package dev.weir.engine.http;

import dev.weir.engine.plan.CallResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of an HTTP response that are needed to classify a call's outcome. */
public interface HttpResponseView extends CallResponse {
  /**
   * Creates a view of a response that is not a SOAP fault. {@code headers} must be
   * case-insensitive.
   */
  static HttpResponseView of(int status, Map<String, List<String>> headers) {
    return new HttpResponseView() {
      @Override
      public int getStatus() {
        return status;
      }

      @Override
      public @Nullable String getResponseHeader(String name) {
        List<String> values = headers.get(name);
        return values == null || values.isEmpty() ? null : values.get(0);
      }
    };
  }

  /**
   * Whether this is the response to a SOAP request. Called only for status 500 of an outbound call.
   */
  default boolean isSoapResponse() {
    return false;
  }
}
