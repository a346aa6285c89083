package dev.weir.outbound;

import static dev.weir.outbound.ClientLibraries.APACHE;
import static dev.weir.outbound.ClientLibraries.OLD_APACHE;

import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.LegacyApache4;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the versions, schemes and consumer types that {@link ApacheIT} omits to save time. */
@Tag("soak")
class ApacheMatrixIT {

  @Nested
  class V31OverTlsOnJdk25 extends ClientContract {
    V31OverTlsOnJdk25() {
      super(ApacheIT.createV3Setup(Jdk.JDK_25, APACHE).withTls());
    }
  }

  @Nested
  class V42OverTlsOnJdk17 extends ClientContract {
    V42OverTlsOnJdk17() {
      super(ApacheIT.createSetup(LegacyApache4.class, Jdk.JDK_17, OLD_APACHE).withTls());
    }

    @Test
    void timeoutAbortsUnreadUpload() throws Exception {
      warmUp();
      loadOutboundRule("timeout = 1s");

      assertIsTimeout(
          ApacheFeatureContract.sendUnreadUploadExpectingFailure(app, LegacyApache4.class));
    }
  }

  @Nested
  class DefaultHttpClientOfV45OnJdk25 extends ClientContract {
    DefaultHttpClientOfV45OnJdk25() {
      super(ApacheIT.createSetup(LegacyApache4.class, Jdk.JDK_25, APACHE));
    }
  }

  @Nested
  class V45OnJdk25 extends ClientContract {
    V45OnJdk25() {
      super(ApacheIT.createSetup(Apache4.class, Jdk.JDK_25, APACHE));
    }
  }

  @Nested
  class AsyncV41OverTlsOnJdk25 extends AsyncClientContract {
    AsyncV41OverTlsOnJdk25() {
      super(ApacheIT.createSetup(AsyncApache4.class, Jdk.JDK_25, APACHE).withTls());
    }
  }

  @Nested
  class StreamingV41OnJdk8 extends AsyncClientContract {
    StreamingV41OnJdk8() {
      super(ApacheIT.createSetup(AsyncApache4.Streaming.class, Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class StreamingV41OverTlsOnJdk25 extends AsyncClientContract {
    StreamingV41OverTlsOnJdk25() {
      super(ApacheIT.createSetup(AsyncApache4.Streaming.class, Jdk.JDK_25, APACHE).withTls());
    }
  }

  @Nested
  class V51OnJdk17 extends ClientContract {
    V51OnJdk17() {
      super(ApacheIT.createSetup(Apache5.class, Jdk.JDK_17, OLD_APACHE));
    }
  }

  @Nested
  class V56OverTlsOnJdk8 extends ClientContract {
    V56OverTlsOnJdk8() {
      super(ApacheIT.createSetup(Apache5.class, Jdk.JDK_8, APACHE).withTls());
    }
  }

  @Nested
  class AsyncV51OverTlsOnJdk17 extends AsyncClientContract {
    AsyncV51OverTlsOnJdk17() {
      super(ApacheIT.createSetup(AsyncApache5.class, Jdk.JDK_17, OLD_APACHE).withTls());
    }
  }

  @Nested
  class AsyncV56OnJdk8 extends AsyncClientContract {
    AsyncV56OnJdk8() {
      super(ApacheIT.createSetup(AsyncApache5.class, Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class StreamingV56OnJdk8 extends AsyncClientContract {
    StreamingV56OnJdk8() {
      super(ApacheIT.createSetup(AsyncApache5.Streaming.class, Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class StreamingV56OverTlsOnJdk25 extends AsyncClientContract {
    StreamingV56OverTlsOnJdk25() {
      super(ApacheIT.createSetup(AsyncApache5.Streaming.class, Jdk.JDK_25, APACHE).withTls());
    }
  }

  @Nested
  class Http2OfV51 extends ApacheHttp2Contract {
    Http2OfV51() {
      super(Jdk.JDK_17, OLD_APACHE);
    }
  }
}
