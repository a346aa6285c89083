package dev.weir.outbound;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.ClientResponse;
import com.example.fixture.outbound.KeepAliveRace;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A timeout of {@code HttpURLConnection} that fires as the response completes. */
class KeepAliveRaceIT {
  abstract static class KeepAliveRaceContract extends ClientSuite {
    KeepAliveRaceContract(Jdk jdk) {
      super(ClientSetup.of(KeepAliveRace.class, jdk).withTls());
    }

    @Test
    void abortDoesNotCloseSocketOfNextCall() throws Exception {
      loadSingleRule("outbound = \"127.0.0.1/script\", timeout = 500ms");
      ClientResponse nextCall;
      do {
        nextCall = send("GET", server.stubResponses(StubResponse.respondWith(200, "")));

        assertThat(nextCall.status).isEqualTo(200);
      } while (!Boolean.parseBoolean(nextCall.getHeader(KeepAliveRace.RACED_HEADER)));
    }
  }

  @Nested
  class OnJdk8 extends KeepAliveRaceContract {
    OnJdk8() {
      super(Jdk.JDK_8);
    }
  }

  @Nested
  class OnJdk11 extends KeepAliveRaceContract {
    OnJdk11() {
      super(Jdk.JDK_11);
    }
  }

  @Nested
  class OnJdk17 extends KeepAliveRaceContract {
    OnJdk17() {
      super(Jdk.JDK_17);
    }
  }

  @Nested
  class OnJdk21 extends KeepAliveRaceContract {
    OnJdk21() {
      super(Jdk.JDK_21);
    }
  }

  @Nested
  class OnJdk25 extends KeepAliveRaceContract {
    OnJdk25() {
      super(Jdk.JDK_25);
    }
  }
}
