package dev.weir.outbound;

import static dev.weir.outbound.ClientLibraries.OKHTTP_3_12;
import static dev.weir.outbound.ClientLibraries.OKHTTP_3_14;
import static dev.weir.outbound.ClientLibraries.OKHTTP_4;
import static dev.weir.outbound.ClientLibraries.OKHTTP_5;
import static dev.weir.outbound.ClientLibraries.TOO_OLD_OKHTTP;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.ClientRequest;
import com.example.fixture.outbound.OkHttp2;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Runs the outbound contract on each generation of OkHttp's internals. */
class OkHttpIT {
  @Nested
  class ExecuteOnV312 extends ClientContract {
    ExecuteOnV312() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_8, OKHTTP_3_12));
    }
  }

  @Nested
  class FeaturesOfV312 extends OkHttpFeatureContract {
    FeaturesOfV312() {
      super(Jdk.JDK_8, OKHTTP_3_12);
    }
  }

  @Nested
  class EnqueueOverTlsOnV314 extends AsyncClientContract {
    EnqueueOverTlsOnV314() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_8, OKHTTP_3_14).withTls());
    }
  }

  @Nested
  class FeaturesOfV314 extends OkHttpFeatureContract {
    FeaturesOfV314() {
      super(Jdk.JDK_8, OKHTTP_3_14);
    }
  }

  @Nested
  class ExecuteOverTlsOnV4 extends ClientContract {
    ExecuteOverTlsOnV4() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_17, OKHTTP_4).withTls());
    }
  }

  @Nested
  class EnqueueOnV4 extends AsyncClientContract {
    EnqueueOnV4() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_17, OKHTTP_4));
    }
  }

  @Nested
  class FeaturesOfV4 extends OkHttpFeatureContract {
    FeaturesOfV4() {
      super(Jdk.JDK_17, OKHTTP_4);
    }
  }

  @Nested
  class ExecuteOnV5 extends ClientContract {
    ExecuteOnV5() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_25, OKHTTP_5));
    }
  }

  @Nested
  class EnqueueOverTlsOnV5 extends AsyncClientContract {
    EnqueueOverTlsOnV5() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_25, OKHTTP_5).withTls());
    }
  }

  @Nested
  class FeaturesOfV5 extends OkHttpFeatureContract {
    FeaturesOfV5() {
      super(Jdk.JDK_25, OKHTTP_5);
    }
  }

  @Nested
  class BodiesOfV312 extends OkHttpBodyContract {
    BodiesOfV312() {
      super(Jdk.JDK_8, OKHTTP_3_12);
    }
  }

  @Nested
  class BodiesOfV4 extends OkHttpBodyContract {
    BodiesOfV4() {
      super(Jdk.JDK_17, OKHTTP_4);
    }
  }

  @Nested
  class BodiesOfV5 extends OkHttpBodyContract {
    BodiesOfV5() {
      super(Jdk.JDK_25, OKHTTP_5, ClientLibraries.RETROFIT);
    }

    @Test
    void doesNotRetryFileDescriptorBody() throws Exception {
      loadOutboundRule(THREE_ATTEMPTS);
      assertNotRetried("descriptor");
    }

    @Test
    void classifiesRetrofitWrapperByItsDelegate() throws Exception {
      loadOutboundRule(THREE_ATTEMPTS);
      assertRetried("retrofit bytes");
      assertNotRetried("retrofit stream");
    }
  }

  @Nested
  class UnsupportedVersions extends ClientSuite {
    UnsupportedVersions() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_8, TOO_OLD_OKHTTP));
    }

    @Test
    void callsAreUnguardedAndLoggedOnce() throws Exception {
      loadOutboundRule("limit = 0/s");

      for (int i = 0; i < 2; i++) {
        assertThat(getStatus("/ok")).isEqualTo(200);
        assertThat(
                app.send(OkHttp2.class.getName(), new ClientRequest("GET", server.getUrl("/ok")))
                    .status)
            .isEqualTo(200);
      }

      log.awaitEntry("older than 3.4 are not guarded: okhttp3.");
      log.awaitEntry("older than 3.4 are not guarded: com.squareup.okhttp.");
    }
  }
}
