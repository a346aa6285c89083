package dev.weir.adapter.apache.typed.v3;

import org.apache.commons.httpclient.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The library's reason phrases, for the status line of a fallback response. */
final class StandardReasonPhrases implements Apache3Adapter.ReasonPhrases {
  @Override
  public @Nullable String findReasonPhrase(int status) {
    return HttpStatus.getStatusText(status);
  }
}
