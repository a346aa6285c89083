package dev.weir.inbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.inbound.ServerLibraries.JAKARTA;
import static dev.weir.inbound.ServerLibraries.JETTY_12;
import static dev.weir.inbound.ServerLibraries.JETTY_9;
import static dev.weir.inbound.ServerLibraries.TOMCAT_10;
import static dev.weir.inbound.ServerLibraries.TOMCAT_7;
import static dev.weir.inbound.ServerLibraries.TOMCAT_8;
import static dev.weir.inbound.ServerLibraries.UNDERTOW_JAVAX;

import com.example.fixture.inbound.JettyFixture;
import com.example.fixture.inbound.LegacyTomcatFixture;
import com.example.fixture.inbound.TomcatFixture;
import com.example.fixture.inbound.UndertowFixture;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The versions and JDKs that {@link ContainersIT} leaves out. */
@Tag("soak")
class ContainerMatrixIT {
  @Nested
  class Tomcat7OnJdk8 extends ServletContract {
    Tomcat7OnJdk8() {
      super(Jdk.JDK_8, LegacyTomcatFixture.Tomcat7.class, COMMON, TOMCAT_7);
    }
  }

  @Nested
  class Tomcat8OnJdk11 extends ServletContract {
    Tomcat8OnJdk11() {
      super(Jdk.JDK_11, TomcatFixture.class, COMMON, TOMCAT_8);
    }
  }

  @Nested
  class Tomcat10OnJdk11 extends ServletContract {
    Tomcat10OnJdk11() {
      super(Jdk.JDK_11, TomcatFixture.class, COMMON, TOMCAT_10, JAKARTA);
    }
  }

  @Nested
  class Tomcat10OnJdk21 extends ServletContract {
    Tomcat10OnJdk21() {
      super(Jdk.JDK_21, TomcatFixture.class, COMMON, TOMCAT_10, JAKARTA);
    }
  }

  @Nested
  class Jetty9OnJdk11 extends ServletContract {
    Jetty9OnJdk11() {
      super(Jdk.JDK_11, JettyFixture.class, COMMON, JETTY_9);
    }
  }

  @Nested
  class Jetty12OnJdk17 extends ServletContract {
    Jetty12OnJdk17() {
      super(Jdk.JDK_17, JettyFixture.class, COMMON, JETTY_12, JAKARTA);
    }
  }

  @Nested
  class UndertowJavaxOnJdk8 extends ServletContract {
    UndertowJavaxOnJdk8() {
      super(Jdk.JDK_8, UndertowFixture.class, COMMON, UNDERTOW_JAVAX);
    }
  }
}
