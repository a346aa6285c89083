package dev.weir.jdbc;

import dev.weir.harness.Jdk;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the JDBC contract on combinations that cover each database, pool and JDK. */
class DatabasesIT {
  @Nested
  @ParameterizedClass
  @CsvSource({"POSTGRESQL, NONE", "H2, DBCP2"})
  class OnJdk8 extends RetryContract {
    OnJdk8() {
      super(Jdk.JDK_8);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({"POSTGRESQL, HIKARI", "MARIADB, C3P0", "H2_SERVER, NONE"})
  class OnJdk17 extends RetryContract {
    OnJdk17() {
      super(Jdk.JDK_17);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({"MARIADB, TOMCAT_JDBC", "H2, DRUID"})
  class OnJdk25 extends RetryContract {
    OnJdk25() {
      super(Jdk.JDK_25);
    }
  }
}
