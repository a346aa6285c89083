package dev.weir.deployed;

import static dev.weir.inbound.ServerLibraries.JAKARTA;

import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Runs the store in production packagings: a war on a server distribution, or a fat jar. */
class DeployedIT {
  @Nested
  @Tag("soak")
  class Tomcat7OnJdk8 extends TomcatContract {
    Tomcat7OnJdk8() {
      super(Jdk.JDK_8, "7.0.109", Archives.JAVAX);
    }
  }

  @Nested
  @Tag("soak")
  class Tomcat9OnJdk11 extends TomcatContract {
    Tomcat9OnJdk11() {
      super(Jdk.JDK_11, "9.0.117", Archives.JAVAX);
    }
  }

  @Nested
  class Tomcat11OnJdk21 extends TomcatContract {
    Tomcat11OnJdk21() {
      super(Jdk.JDK_21, "11.0.24", JAKARTA);
    }
  }

  @Nested
  @Tag("soak")
  class Jetty9OnJdk11 extends JettyContract {
    Jetty9OnJdk11() {
      super(Jdk.JDK_11, "9.4.58.v20250814", "deploy", Archives.JAVAX);
    }
  }

  @Nested
  @Tag("soak")
  class Jetty12Ee8OnJdk17 extends JettyContract {
    Jetty12Ee8OnJdk17() {
      super(Jdk.JDK_17, "12.1.12", "ee8-deploy", Archives.JAVAX);
    }
  }

  @Nested
  @Tag("soak")
  class Jetty12Ee11OnJdk25 extends JettyContract {
    Jetty12Ee11OnJdk25() {
      super(Jdk.JDK_25, "12.1.12", "ee11-deploy", JAKARTA);
    }
  }

  @Nested
  @Tag("soak")
  class WildFlyOnJdk21 extends WildFlyContract {
    WildFlyOnJdk21() {
      super(Jdk.JDK_21);
    }
  }

  @Nested
  class Boot1OnJdk8 extends BootContract {
    Boot1OnJdk8() {
      super(Jdk.JDK_8, "1.5.22.RELEASE", "JarLauncher");
    }
  }

  @Nested
  @Tag("soak")
  class Boot2OnJdk11 extends BootContract {
    Boot2OnJdk11() {
      super(Jdk.JDK_11, "2.7.18", "JarLauncher");
    }
  }

  @Nested
  class Boot4OnJdk25 extends BootContract {
    Boot4OnJdk25() {
      super(Jdk.JDK_25, "4.2.1", "launch.JarLauncher");
    }
  }
}
