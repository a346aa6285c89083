package dev.weir.engine.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.weir.engine.Engine;
import dev.weir.engine.RecyclableRequest;
import dev.weir.engine.TestCall;
import dev.weir.engine.context.ThreadContext;
import dev.weir.event.InternalErrors;
import dev.weir.testing.ManualClock;
import dev.weir.testing.TestRules;
import dev.weir.time.AgentScheduler;
import org.junit.jupiter.api.Test;

/** Separate from the tests that extend {@code EngineFixture}, which allows no internal error. */
class AsyncInboundAdmissionFailureTest {
  @Test
  void admitsRequestAfterInternalError() {
    Engine engine = new Engine(new ManualClock(), new AgentScheduler());
    engine.applyRules(TestRules.parseFile("rules { site { inbound = \"/**\", limit = 0/s } }"));
    RecyclableRequest request = new RecyclableRequest("GET", TestCall.forInbound("/"));
    request.recycle();
    long errorCountBefore = InternalErrors.getCount();
    AsyncInboundAdmission admission =
        new AsyncInboundAdmission(engine, _ -> fail("the executor was used"), () -> {});

    assertThat(admission.start(request)).isTrue();

    assertThat(admission.getRejection()).isNull();
    assertThat(InternalErrors.getCount()).isEqualTo(errorCountBefore + 1);
    assertThat(ThreadContext.current().getInboundRequest()).isNull();
  }
}
