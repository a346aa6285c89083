package dev.weir.adapter.method;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.weave.ModuleAccess;
import dev.weir.weave.type.TypeInfo;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the resumption of a Kotlin {@code suspend} function. It enters the method again, with
 * null arguments and the function's own continuation, whose {@code label} has its sign bit set.
 */
final class KotlinContinuations {
  /** The end of a {@code suspend} function's descriptor. The package may be relocated. */
  private static final String DESCRIPTOR_SUFFIX = "coroutines/Continuation;)Ljava/lang/Object;";

  private static final ClassValue<Optional<Field>> LABELS =
      new ClassValue<Optional<Field>>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
          return findLabel(type);
        }
      };

  private KotlinContinuations() {}

  static boolean isSuspendFunction(TypeInfo.MethodInfo method) {
    return method.descriptor.endsWith(DESCRIPTOR_SUFFIX);
  }

  /** {@code arguments} are those of a {@code suspend} function. */
  static boolean isResumption(@Nullable Object[] arguments) {
    Object continuation = arguments[arguments.length - 1];
    Field label = continuation == null ? null : LABELS.get(continuation.getClass()).orElse(null);
    return continuation != null
        && label != null
        && (Integer) Objects.requireNonNull(ReflectionUtils.readField(label, continuation)) < 0;
  }

  private static Optional<Field> findLabel(Class<?> type) {
    try {
      Field label = type.getDeclaredField("label");
      if (label.getType() != int.class) {
        return Optional.empty();
      }
      ModuleAccess.makeAccessible(label);
      return Optional.of(label);
    } catch (NoSuchFieldException e) {
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
