package dev.weir.engine.http;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An {@link HttpOperation} that supports {@code fallback.last-good}. Its {@code send} copies the
 * response to the {@link ResponseRecorder} that it is given.
 */
public interface CacheKeyCapability extends FallbackCapability {
  /** Whether the request has a body that is not known to be empty. */
  boolean hasRequestBody();

  /**
   * Returns everything by which a server could identify this caller: every request header, with the
   * cookies and credentials that the client will add. Returns null if that is unknown, in which
   * case no response is cached.
   */
  @Nullable Map<String, List<String>> getIdentityHeaders();

  /** Returns the URL exactly as it is sent. */
  String getUrl();
}
