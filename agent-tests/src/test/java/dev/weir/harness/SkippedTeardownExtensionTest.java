package dev.weir.harness;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import org.opentest4j.TestAbortedException;

class SkippedTeardownExtensionTest {
  private static Supplier<RuntimeException> setupException;
  private static Supplier<RuntimeException> teardownException;

  @Test
  void ignoresNullPointerExceptionInTeardownAfterSkipInBeforeEach() {
    executeTestClass(
            AbortedInBeforeEach.class,
            () -> new MissingProgramException("etcd"),
            NullPointerException::new)
        .assertStatistics(events -> events.aborted(1).failed(0));
  }

  @Test
  void ignoresAnyTeardownExceptionAfterSkipInBeforeAll() {
    executeTestClass(
            AbortedInBeforeAll.class,
            () -> new MissingProgramException("etcd"),
            IllegalStateException::new)
        .assertStatistics(events -> events.aborted(1).failed(0));
  }

  @Test
  void otherExceptionsFailTheClassButNotTheSkippedTest() {
    executeTestClass(
            AbortedInBeforeEach.class,
            () -> new MissingProgramException("etcd"),
            IllegalStateException::new)
        .assertStatistics(events -> events.aborted(1).failed(1));
  }

  @Test
  void reportsNullPointerExceptionInTeardownAfterUnrelatedSkip() {
    executeTestClass(
            AbortedInBeforeEach.class, TestAbortedException::new, NullPointerException::new)
        .assertStatistics(events -> events.aborted(0).failed(2));
  }

  /** Uses the module's {@code junit-platform.properties}, so that registration is tested too. */
  private static Events executeTestClass(
      Class<?> testClass,
      Supplier<RuntimeException> setupException,
      Supplier<RuntimeException> teardownException) {
    SkippedTeardownExtensionTest.setupException = setupException;
    SkippedTeardownExtensionTest.teardownException = teardownException;
    return EngineTestKit.engine("junit-jupiter")
        .enableImplicitConfigurationParameters(true)
        .configurationParameter(
            "junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
        .selectors(selectClass(testClass))
        .execute()
        .allEvents();
  }

  @SuppressWarnings("DoNotCallSuggester") // Only JUnit calls these.
  abstract static class Sample {
    @Test
    void isNeverReached() {
      throw new AssertionError("setup did not abort the test");
    }

    @AfterEach
    void tearDownTest() {
      throw teardownException.get();
    }

    @AfterAll
    static void tearDownClass() {
      throw teardownException.get();
    }
  }

  @Disabled("Runs only through EngineTestKit")
  static class AbortedInBeforeEach extends Sample {
    @BeforeEach
    void abortTest() {
      throw setupException.get();
    }
  }

  @Disabled("Runs only through EngineTestKit")
  @SuppressWarnings("DoNotCallSuggester")
  static class AbortedInBeforeAll extends Sample {
    @BeforeAll
    static void abortClass() {
      throw setupException.get();
    }
  }
}
