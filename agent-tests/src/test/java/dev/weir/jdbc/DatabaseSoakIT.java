package dev.weir.jdbc;

import dev.weir.harness.Jdk;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("soak")
@ParameterizedClass
@CsvSource({"POSTGRESQL, HIKARI", "MARIADB, DBCP2", "H2, DRUID"})
class DatabaseSoakIT extends JdbcSuite {
  DatabaseSoakIT() {
    super(Jdk.JDK_17);
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void tenThousandTimedOutAndRetriedCallsLeakNothing() throws Exception {
    new LeakChecker(this).assertNothingLeaksAfter(10_000);
  }
}
