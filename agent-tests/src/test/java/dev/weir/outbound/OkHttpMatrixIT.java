package dev.weir.outbound;

import static dev.weir.outbound.ClientLibraries.OKHTTP_3_12;
import static dev.weir.outbound.ClientLibraries.OKHTTP_3_14;
import static dev.weir.outbound.ClientLibraries.OKHTTP_3_4;
import static dev.weir.outbound.ClientLibraries.OKHTTP_4;
import static dev.weir.outbound.ClientLibraries.OKHTTP_5;

import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingOkHttp;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Runs the OkHttp versions and call styles that {@link OkHttpIT} omits to save time. */
@Tag("soak")
class OkHttpMatrixIT {
  @Nested
  class ExecuteOnV34 extends ClientContract {
    ExecuteOnV34() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_8, OKHTTP_3_4));
    }
  }

  @Nested
  class EnqueueOverTlsOnV34 extends AsyncClientContract {
    EnqueueOverTlsOnV34() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_8, OKHTTP_3_4).withTls());
    }
  }

  @Nested
  class EnqueueOverTlsOnV312 extends AsyncClientContract {
    EnqueueOverTlsOnV312() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_8, OKHTTP_3_12).withTls());
    }
  }

  @Nested
  class ExecuteOnV314 extends ClientContract {
    ExecuteOnV314() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_8, OKHTTP_3_14));
    }
  }

  @Nested
  class ExecuteOverTlsOnV314 extends ClientContract {
    ExecuteOverTlsOnV314() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_8, OKHTTP_3_14).withTls());
    }
  }

  @Nested
  class EnqueueOnV314 extends AsyncClientContract {
    EnqueueOnV314() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_8, OKHTTP_3_14));
    }
  }

  @Nested
  class ExecuteOnV4 extends ClientContract {
    ExecuteOnV4() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_17, OKHTTP_4));
    }
  }

  @Nested
  class EnqueueOverTlsOnV4 extends AsyncClientContract {
    EnqueueOverTlsOnV4() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_17, OKHTTP_4).withTls());
    }
  }

  @Nested
  class ExecuteOverTlsOnV5 extends ClientContract {
    ExecuteOverTlsOnV5() {
      super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_25, OKHTTP_5).withTls());
    }
  }

  @Nested
  class EnqueueOnV5 extends AsyncClientContract {
    EnqueueOnV5() {
      super(ClientSetup.of(AsyncOkHttp.class, Jdk.JDK_25, OKHTTP_5));
    }
  }

  @Nested
  class BodiesOfV34 extends OkHttpBodyContract {
    BodiesOfV34() {
      super(Jdk.JDK_8, OKHTTP_3_4);
    }
  }
}
