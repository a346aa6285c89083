package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule's {@code fallback}, in one of its forms. */
public abstract class FallbackSpec extends ValueObject {
  /** {@code on-writes}: whether it may report success for a write. */
  public final boolean appliesToWrites;

  private FallbackSpec(boolean appliesToWrites) {
    this.appliesToWrites = appliesToWrites;
  }

  /** Returns whether the caller can tell from the fallback's result that the call failed. */
  public boolean reportsFailure() {
    return this instanceof Throw
        || (this instanceof Response && ((Response) this).response.status >= 400);
  }

  /**
   * Returns whether the fallback calls another server, and so is subject to the call's time limits.
   */
  public final boolean makesRemoteCall() {
    return this instanceof AlternateUrl;
  }

  /** {@code status}, {@code body}, {@code content-type} and {@code headers}. */
  public static final class Response extends FallbackSpec {
    public final StaticResponse response;

    public Response(StaticResponse response, boolean appliesToWrites) {
      super(appliesToWrites);
      this.response = response;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(response, appliesToWrites);
    }
  }

  /** {@code url}. */
  public static final class AlternateUrl extends FallbackSpec {
    /** A scheme, a host and an optional port. */
    public final URI origin;

    public AlternateUrl(URI origin) {
      super(false);
      this.origin = origin;
    }

    @Override
    protected List<?> listValues() {
      // URI.equals ignores the case of the host.
      return Arrays.asList(origin.toString(), appliesToWrites);
    }
  }

  /** {@code last-good}. */
  public static final class CachedResponse extends FallbackSpec {
    public final long maxAgeNanos;

    public CachedResponse(long maxAgeNanos) {
      super(false);
      this.maxAgeNanos = maxAgeNanos;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(maxAgeNanos, appliesToWrites);
    }
  }

  /** {@code value}. */
  public static final class Value extends FallbackSpec {
    /** The unparsed text, because its type depends on the method's return type. */
    public final @Nullable String text;

    /** Whether the value is {@code []} or an empty block, in which case {@code text} is null. */
    public final boolean isEmptyCollection;

    public Value(@Nullable String text, boolean isEmptyCollection, boolean appliesToWrites) {
      super(appliesToWrites);
      this.text = text;
      this.isEmptyCollection = isEmptyCollection;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(text, isEmptyCollection, appliesToWrites);
    }
  }

  /** {@code method}. */
  public static final class Method extends FallbackSpec {
    public final String className;
    public final String methodName;

    public Method(String className, String methodName, boolean appliesToWrites) {
      super(appliesToWrites);
      this.className = className;
      this.methodName = methodName;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(className, methodName, appliesToWrites);
    }
  }

  /** {@code throw}. */
  public static final class Throw extends FallbackSpec {
    public final String className;

    public Throw(String className) {
      super(false);
      this.className = className;
    }

    @Override
    protected List<?> listValues() {
      return Arrays.asList(className, appliesToWrites);
    }
  }
}
