package dev.weir.engine.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.EngineFixture;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RejectionExceptionsTest extends EngineFixture {
  private static final String BREAKER = "breaker { consecutive-failures = 1, open-for = 1h }";

  private Throwable rejection;

  @BeforeEach
  void rejectNestedCall() {
    loadRules(formatBuyRule(BREAKER) + formatRule("rejecting", "sell", "limit = 0/s"));
    rejection = startAsync(SELL, CompletableFuture::new).exceptionNow();
    assertThat(rejection)
        .isExactlyInstanceOf(RejectedExecutionException.class)
        .hasMessageStartingWith("rule 'rejecting' rejected the call: ");
  }

  @Test
  void rejectionDoesNotOpenEnclosingBreaker() {
    runCallEndingWith(BUY, rejection);
    runCallEndingWith(BUY, new IllegalStateException(rejection));
    assertThat(isCallAdmitted(BUY)).isTrue();
  }

  @Test
  void applicationExceptionWithSameClassAndMessageOpensEnclosingBreaker() {
    runCallEndingWith(BUY, new RejectedExecutionException(rejection.getMessage()));
    assertThat(isCallAdmitted(BUY)).isFalse();
  }

  @Test
  @SuppressWarnings("ThrowableEqualsHashCode") // An application may override it.
  void doesNotCallApplicationHashCode() {
    Throwable unhashableException =
        new RejectedExecutionException(rejection.getMessage()) {
          @Override
          public int hashCode() {
            throw new AssertionError("hashCode was called");
          }
        };
    assertThat(RejectionExceptions.contains(unhashableException)).isFalse();
  }

  @Test
  void keepsNoExceptionAlive() {
    WeakReference<Throwable> reference = new WeakReference<>(rejection);
    rejection = null;
    for (int gcCount = 0; gcCount < 10 && !reference.refersTo(null); gcCount++) {
      System.gc();
    }
    assertThat(reference.get()).isNull();
  }
}
