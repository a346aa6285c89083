package dev.weir.outbound;

import com.example.fixture.outbound.AsyncJdkClient;
import com.example.fixture.outbound.BlockingJdkClient;
import com.example.fixture.outbound.UrlConnectionClient;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the outbound contract on the JDK's HTTP clients. */
class JdkClientsIT {
  @Nested
  class UrlConnectionOnJdk8 extends UrlConnectionContract {
    UrlConnectionOnJdk8() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "timeout = 1h"})
    void unreadConnectionReleasesPermitOnce(String extraSettings) throws Exception {
      assertUnreadConnectionReleasesPermitOnce(extraSettings);
    }
  }

  @Nested
  class UrlConnectionOverTlsOnJdk8 extends UrlConnectionContract {
    UrlConnectionOverTlsOnJdk8() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_8).withTls());
    }
  }

  @Nested
  class UrlConnectionOnJdk17 extends UrlConnectionContract {
    UrlConnectionOnJdk17() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_17));
    }
  }

  @Nested
  @Tag("soak")
  class UrlConnectionOverTlsOnJdk17 extends UrlConnectionContract {
    UrlConnectionOverTlsOnJdk17() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_17).withTls());
    }
  }

  @Nested
  @Tag("soak")
  class UrlConnectionOnJdk25 extends UrlConnectionContract {
    UrlConnectionOnJdk25() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_25));
    }
  }

  @Nested
  class UrlConnectionOverTlsOnJdk25 extends UrlConnectionContract {
    UrlConnectionOverTlsOnJdk25() {
      super(ClientSetup.of(UrlConnectionClient.class, Jdk.JDK_25).withTls());
    }
  }

  @Nested
  class BlockingOnJdk17 extends ClientContract {
    BlockingOnJdk17() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_17));
    }
  }

  @Nested
  @Tag("soak")
  class BlockingOverTlsOnJdk17 extends ClientContract {
    BlockingOverTlsOnJdk17() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_17).withTls());
    }
  }

  @Nested
  @Tag("soak")
  class BlockingOnJdk25 extends ClientContract {
    BlockingOnJdk25() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_25));
    }
  }

  @Nested
  class BlockingOverTlsOnJdk25 extends ClientContract {
    BlockingOverTlsOnJdk25() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_25).withTls());
    }
  }

  @Nested
  class AsyncOnJdk17 extends AsyncClientContract {
    AsyncOnJdk17() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_17));
    }
  }

  @Nested
  @Tag("soak")
  class AsyncOverTlsOnJdk17 extends AsyncClientContract {
    AsyncOverTlsOnJdk17() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_17).withTls());
    }
  }

  @Nested
  @Tag("soak")
  class AsyncOnJdk25 extends AsyncClientContract {
    AsyncOnJdk25() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_25));
    }
  }

  @Nested
  class AsyncOverTlsOnJdk25 extends AsyncClientContract {
    AsyncOverTlsOnJdk25() {
      super(ClientSetup.of(AsyncJdkClient.class, Jdk.JDK_25).withTls());
    }
  }

  @Nested
  class HttpClientFeaturesOnJdk17 extends JdkHttpClientFeatureContract {
    HttpClientFeaturesOnJdk17() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_17));
    }
  }

  @Nested
  class HttpClientFeaturesOnJdk25 extends JdkHttpClientFeatureContract {
    HttpClientFeaturesOnJdk25() {
      super(ClientSetup.of(BlockingJdkClient.class, Jdk.JDK_25));
    }
  }
}
