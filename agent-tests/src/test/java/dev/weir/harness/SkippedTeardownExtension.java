package dev.weir.harness;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;

/**
 * Prevents teardown from failing a test that was skipped for a missing program.
 *
 * <p>JUnit calls {@code @AfterEach} and {@code @AfterAll} methods even when setup was aborted. This
 * extension discards what they then throw. In a class of which only some tests may have been
 * skipped, it discards only a {@link NullPointerException} from {@code @AfterAll}, so that its
 * assertions still apply. It is registered for the whole module in {@code META-INF/services}.
 */
public final class SkippedTeardownExtension
    implements AfterEachCallback, LifecycleMethodExecutionExceptionHandler {
  private static final Namespace NAMESPACE = Namespace.create(SkippedTeardownExtension.class);
  private static final String HAS_SKIPPED_TEST = "hasSkippedTest";

  /** Records a skip in the class's context, whose own result does not reflect its tests'. */
  @Override
  public void afterEach(ExtensionContext context) {
    if (isSkipped(context)) {
      ExtensionContext classContext = context;
      while (classContext.getTestMethod().isPresent()) {
        classContext = classContext.getParent().orElseThrow();
      }
      classContext.getStore(NAMESPACE).put(HAS_SKIPPED_TEST, true);
    }
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    if (!isSkipped(context)) {
      throw thrown;
    }
  }

  @Override
  public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    boolean hasSkippedTest = context.getStore(NAMESPACE).get(HAS_SKIPPED_TEST) != null;
    if (!isSkipped(context) && !(hasSkippedTest && thrown instanceof NullPointerException)) {
      throw thrown;
    }
  }

  private static boolean isSkipped(ExtensionContext context) {
    return context.getExecutionException().orElse(null) instanceof MissingProgramException;
  }
}
