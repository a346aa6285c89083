package dev.weir.jdbc;

import com.example.fixture.jdbc.Pool;
import dev.weir.harness.Jdk;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the JDBC contract on every database, through every pool, on JDK 8, 17 and 25. */
@Tag("soak")
class DatabaseMatrixIT {
  private static final String STACKS = "dev.weir.jdbc.DatabaseMatrixIT#stacks";

  /** The system property {@code databases} selects a subset of the backends. */
  static Stream<Arguments> stacks() {
    return Stream.of(System.getProperty("databases", "POSTGRESQL,MARIADB,H2").split(",", 0))
        .map(Backend::valueOf)
        .flatMap(backend -> Stream.of(Pool.values()).map(pool -> Arguments.of(backend, pool)));
  }

  @Nested
  @ParameterizedClass
  @MethodSource(STACKS)
  class OnJdk8 extends RetryContract {
    OnJdk8() {
      super(Jdk.JDK_8);
    }
  }

  @Nested
  @ParameterizedClass
  @MethodSource(STACKS)
  class OnJdk17 extends RetryContract {
    OnJdk17() {
      super(Jdk.JDK_17);
    }
  }

  @Nested
  @ParameterizedClass
  @MethodSource(STACKS)
  class OnJdk25 extends RetryContract {
    OnJdk25() {
      super(Jdk.JDK_25);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({"POSTGRESQL, HIKARI", "H2, NONE"})
  class OnJdk11 extends RetryContract {
    OnJdk11() {
      super(Jdk.JDK_11);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({"MARIADB, HIKARI", "H2, NONE"})
  class OnJdk21 extends RetryContract {
    OnJdk21() {
      super(Jdk.JDK_21);
    }
  }

  @Nested
  @ParameterizedClass
  @CsvSource({
    "MARIADB_BY_MYSQL_DRIVER, NONE",
    "MARIADB_BY_MYSQL_DRIVER, HIKARI",
    "H2_SERVER, NONE"
  })
  class OtherDrivers extends RetryContract {
    OtherDrivers() {
      super(Jdk.JDK_17);
    }
  }
}
