package dev.weir.adapter.spi.http;

import dev.weir.engine.execution.InvocationRecord;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * After an internal error the application gets the last result of the woven method. That must not
 * be a response whose body Weir has closed or is withholding, which would read as empty.
 */
public final class UnusableResponses {
  private UnusableResponses() {}

  /** Replaces the last result of the blocking method {@code original} with an exception. */
  public static void replaceWithFailure(@Nullable InvocationRecord original) {
    if (original != null) {
      original.thrown = new IOException("the response was lost to an internal error in Weir");
    }
  }
}
