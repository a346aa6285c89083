package dev.weir.outbound;

import com.example.fixture.outbound.AsyncJdkClient;
import com.example.fixture.outbound.BlockingJdkClient;
import com.example.fixture.outbound.UrlConnectionClient;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * Runs the outbound contract on the JDK's HTTP clients, on the JDKs that {@link JdkClientsIT}
 * omits.
 */
@Tag("soak")
class JdkClientMatrixIT {
  static ClientSetup createAsyncSetupForJdk11() {
    String reason = "before Java 16, cancelling the future leaves the connection open";
    return ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_11)
        .withSkippedTest("cancelClosesExchangeAndReleasesPermitWithoutCountingFailure", reason)
        .withSkippedTest("cancelledCallIsNotRetriedAndDoesNotFallBack", reason)
        .withSkippedTest("methodTimeoutAbortsHungCall", reason);
  }

  @Nested
  class UrlConnectionOnJdk11 extends UrlConnectionContract {
    UrlConnectionOnJdk11() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_11));
    }
  }

  @Nested
  class UrlConnectionOverTlsOnJdk11 extends UrlConnectionContract {
    UrlConnectionOverTlsOnJdk11() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_11).withTls());
    }
  }

  @Nested
  class BlockingOnJdk11 extends ClientContract {
    BlockingOnJdk11() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_11));
    }
  }

  @Nested
  class BlockingOverTlsOnJdk11 extends ClientContract {
    BlockingOverTlsOnJdk11() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_11).withTls());
    }
  }

  @Nested
  class AsyncOnJdk11 extends AsyncClientContract {
    AsyncOnJdk11() {
      super(createAsyncSetupForJdk11());
    }
  }

  @Nested
  class AsyncOverTlsOnJdk11 extends AsyncClientContract {
    AsyncOverTlsOnJdk11() {
      super(createAsyncSetupForJdk11().withTls());
    }
  }

  @Nested
  class HttpClientFeaturesOnJdk11 extends JdkHttpClientFeatureContract {
    HttpClientFeaturesOnJdk11() {
      super(
          ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_11)
              .withSkippedTest(
                  "interruptedCallIsNotRetriedAndDoesNotFallBack",
                  "before Java 16 the client leaves an interrupted call's connection open"));
    }
  }

  @Nested
  class UrlConnectionOnJdk21 extends UrlConnectionContract {
    UrlConnectionOnJdk21() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_21));
    }
  }

  @Nested
  class UrlConnectionOverTlsOnJdk21 extends UrlConnectionContract {
    UrlConnectionOverTlsOnJdk21() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_21).withTls());
    }
  }

  @Nested
  class BlockingOnJdk21 extends ClientContract {
    BlockingOnJdk21() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_21));
    }
  }

  @Nested
  class BlockingOverTlsOnJdk21 extends ClientContract {
    BlockingOverTlsOnJdk21() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_21).withTls());
    }
  }

  @Nested
  class AsyncOnJdk21 extends AsyncClientContract {
    AsyncOnJdk21() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_21));
    }
  }

  @Nested
  class AsyncOverTlsOnJdk21 extends AsyncClientContract {
    AsyncOverTlsOnJdk21() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_21).withTls());
    }
  }

  @Nested
  class HttpClientFeaturesOnJdk21 extends JdkHttpClientFeatureContract {
    HttpClientFeaturesOnJdk21() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_21));
    }
  }
}
