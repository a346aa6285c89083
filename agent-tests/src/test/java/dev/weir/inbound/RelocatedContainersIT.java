package dev.weir.inbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.inbound.ServerLibraries.JAKARTA;
import static dev.weir.inbound.ServerLibraries.JETTY_12;
import static dev.weir.inbound.ServerLibraries.JETTY_9;
import static dev.weir.inbound.ServerLibraries.TOMCAT_11;
import static dev.weir.inbound.ServerLibraries.TOMCAT_9;

import com.example.fixture.inbound.JettyFixture;
import com.example.fixture.inbound.TomcatFixture;
import dev.weir.harness.FatJar;
import dev.weir.harness.Jdk;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Runs the inbound contract on containers whose servlet API is relocated in a fat jar. */
class RelocatedContainersIT {
  private static final Map<String, String> RELOCATIONS =
      Map.of(
          "javax.servlet", "com.acme.shaded.javax.servlet",
          "jakarta.servlet", "acme.servlet6");

  @Nested
  class Jetty9 extends ServletContract {
    Jetty9() {
      super(Jdk.JDK_8, JettyFixture.class, COMMON, FatJar.of(RELOCATIONS, JETTY_9));
    }
  }

  @Nested
  @Tag("soak")
  class Jetty12 extends ServletContract {
    Jetty12() {
      super(Jdk.JDK_25, JettyFixture.class, COMMON, FatJar.of(RELOCATIONS, JETTY_12, JAKARTA));
    }
  }

  @Nested
  @Tag("soak")
  class Tomcat9 extends ServletContract {
    Tomcat9() {
      super(Jdk.JDK_17, TomcatFixture.class, COMMON, FatJar.of(RELOCATIONS, TOMCAT_9));
    }
  }

  @Nested
  @Tag("soak")
  class Tomcat11 extends ServletContract {
    Tomcat11() {
      super(Jdk.JDK_17, TomcatFixture.class, COMMON, FatJar.of(RELOCATIONS, TOMCAT_11, JAKARTA));
    }
  }
}
