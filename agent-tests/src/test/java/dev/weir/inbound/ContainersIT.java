package dev.weir.inbound;

import static dev.weir.harness.Libraries.COMMON;
import static dev.weir.inbound.ServerLibraries.JAKARTA;
import static dev.weir.inbound.ServerLibraries.JETTY_12;
import static dev.weir.inbound.ServerLibraries.JETTY_9;
import static dev.weir.inbound.ServerLibraries.TOMCAT_11;
import static dev.weir.inbound.ServerLibraries.TOMCAT_6;
import static dev.weir.inbound.ServerLibraries.TOMCAT_9;
import static dev.weir.inbound.ServerLibraries.UNDERTOW_JAKARTA;

import com.example.fixture.inbound.JdkServerFixture;
import com.example.fixture.inbound.JettyFixture;
import com.example.fixture.inbound.LegacyTomcatFixture;
import com.example.fixture.inbound.TomcatFixture;
import com.example.fixture.inbound.UndertowFixture;
import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;

/** Runs the inbound contract on each kind of container. {@link ContainerMatrixIT} has the rest. */
class ContainersIT {
  @Nested
  class Tomcat9OnJdk8 extends ServletContract {
    Tomcat9OnJdk8() {
      super(Jdk.JDK_8, TomcatFixture.class, COMMON, TOMCAT_9);
    }
  }

  @Nested
  class Tomcat9OnJdk17 extends ServletContract {
    Tomcat9OnJdk17() {
      super(Jdk.JDK_17, TomcatFixture.class, COMMON, TOMCAT_9);
    }
  }

  @Nested
  class Tomcat11OnJdk17 extends ServletContract {
    Tomcat11OnJdk17() {
      super(Jdk.JDK_17, TomcatFixture.class, COMMON, TOMCAT_11, JAKARTA);
    }
  }

  @Nested
  class Tomcat11OnJdk25 extends ServletContract {
    Tomcat11OnJdk25() {
      super(Jdk.JDK_25, TomcatFixture.class, COMMON, TOMCAT_11, JAKARTA);
    }
  }

  @Nested
  class Jetty9OnJdk8 extends ServletContract {
    Jetty9OnJdk8() {
      super(Jdk.JDK_8, JettyFixture.class, COMMON, JETTY_9);
    }
  }

  @Nested
  class Jetty12OnJdk25 extends ServletContract {
    Jetty12OnJdk25() {
      super(Jdk.JDK_25, JettyFixture.class, COMMON, JETTY_12, JAKARTA);
    }
  }

  @Nested
  class UndertowJakartaOnJdk21 extends ServletContract {
    UndertowJakartaOnJdk21() {
      super(Jdk.JDK_21, UndertowFixture.class, COMMON, UNDERTOW_JAKARTA, JAKARTA);
    }
  }

  @Nested
  class Tomcat6OnJdk8 extends Servlet25Contract {
    Tomcat6OnJdk8() {
      super(Jdk.JDK_8, LegacyTomcatFixture.Tomcat6.class, COMMON, TOMCAT_6);
    }
  }

  @Nested
  class JdkServerOnJdk8 extends InboundHandlingContract {
    JdkServerOnJdk8() {
      super(Jdk.JDK_8, JdkServerFixture.class, COMMON);
    }
  }

  @Nested
  class JdkServerOnJdk25 extends InboundHandlingContract {
    JdkServerOnJdk25() {
      super(Jdk.JDK_25, JdkServerFixture.class, COMMON);
    }
  }
}
