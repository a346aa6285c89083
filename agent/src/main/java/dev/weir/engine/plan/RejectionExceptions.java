package dev.weir.engine.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Recognizes, by identity, the exceptions that report a rejection to the application. They are
 * plain JDK or library exceptions, which can be serialized to a JVM without Weir, so there is no
 * Weir type to test for. It keeps no exception alive.
 */
public final class RejectionExceptions {
  /** A power of two. Striping keeps threads that are all being rejected from contending. */
  private static final int STRIPE_COUNT = 32;

  /** Only these classes are looked up, so no application's {@code hashCode} is called. */
  private static final Set<String> CLASS_NAMES = ConcurrentHashMap.newKeySet();

  private static final List<Map<Throwable, Boolean>> STRIPES = new ArrayList<>(STRIPE_COUNT);

  static {
    for (int i = 0; i < STRIPE_COUNT; i++) {
      STRIPES.add(Collections.synchronizedMap(new WeakHashMap<>(1)));
    }
  }

  private RejectionExceptions() {}

  /** Registers and returns {@code exception}, whose class must not override {@code equals}. */
  public static <T extends Throwable> T register(T exception) {
    String className = exception.getClass().getName();
    if (!CLASS_NAMES.contains(className)) {
      CLASS_NAMES.add(className);
    }
    getStripe(exception).put(exception, true);
    return exception;
  }

  /** Whether {@code thrown} itself was passed to {@link #register}. */
  public static boolean contains(Throwable thrown) {
    return CLASS_NAMES.contains(thrown.getClass().getName())
        && getStripe(thrown).containsKey(thrown);
  }

  /** Uses the high bits of the hash, since each stripe's map indexes by the low bits. */
  private static Map<Throwable, Boolean> getStripe(Throwable exception) {
    return STRIPES.get((System.identityHashCode(exception) >>> 20) & (STRIPE_COUNT - 1));
  }
}
