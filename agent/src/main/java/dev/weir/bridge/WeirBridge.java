package dev.weir.bridge;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The only class that woven code references: a table of advice, each notified when its method is
 * entered and exited. The build relocates this class to {@code java.lang}, where every loader and
 * module can see it, so it may reference only {@code java.base} types and must remain a single
 * class.
 */
public abstract class WeirBridge {
  private static volatile WeirBridge[] adviceTable = new WeirBridge[16];
  private static int adviceCount;

  protected WeirBridge() {}

  /** Returns the ID that woven code passes to {@link #getAdvice}. */
  protected static synchronized int register(WeirBridge advice) {
    WeirBridge[] table =
        adviceCount < adviceTable.length
            ? adviceTable
            : Arrays.copyOf(adviceTable, adviceCount * 2);
    table[adviceCount] = advice;
    adviceTable = table;
    return adviceCount++;
  }

  public static WeirBridge getAdvice(int adviceId) {
    return adviceTable[adviceId];
  }

  /**
   * Returns a token for {@link #exit}, or null to skip {@link #exit} for this call. An {@code
   * AtomicReference} makes the method return the referenced value without running its body or
   * {@link #exit}.
   *
   * @param lookup the woven class's {@code MethodHandles.Lookup}, if the advice mode requires it
   * @param signature the method name followed by its descriptor
   */
  public abstract @Nullable Object enter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable Object lookup,
      String signature)
      throws Throwable;

  /** Returns the method's return value, which is used only if {@code thrown} is null. */
  public abstract @Nullable Object exit(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown);

  /**
   * Like {@link #enter}, for advice that needs no arguments and either lets the method run or
   * throws.
   */
  public abstract @Nullable Object enterLean(@Nullable Object self) throws Throwable;

  /** Like {@link #exit}. A primitive result is passed as null to avoid boxing. */
  public abstract void exitLean(
      Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown);
}
