package dev.weir.inbound;

import com.example.fixture.inbound.JdkServerFixture;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Runs the inbound contract on the JDK's own server, on the JDKs between the oldest and newest. */
@Tag("soak")
class JdkServerMatrixIT {
  @Nested
  class OnJdk11 extends InboundHandlingContract {
    OnJdk11() {
      super(Jdk.JDK_11, JdkServerFixture.class, Libraries.COMMON);
    }
  }

  @Nested
  class OnJdk17 extends InboundHandlingContract {
    OnJdk17() {
      super(Jdk.JDK_17, JdkServerFixture.class, Libraries.COMMON);
    }
  }

  @Nested
  class OnJdk21 extends InboundHandlingContract {
    OnJdk21() {
      super(Jdk.JDK_21, JdkServerFixture.class, Libraries.COMMON);
    }
  }
}
