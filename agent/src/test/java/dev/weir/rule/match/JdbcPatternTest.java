package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.SeededRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcPatternTest {
  private final SeededRandom random = new SeededRandom();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://DB:5432/orders?user=a&password=b  | jdbc:postgresql://db:5432/orders
          jdbc:sqlserver://db;user=a@b;password=c             | jdbc:sqlserver://db
          jdbc:oracle:thin:scott/tiger@db:1521:orcl           | jdbc:oracle:thin:@db:1521:orcl
          jdbc:oracle:thin:scott/tiger@//db:1521/orcl         | jdbc:oracle:thin:@//db:1521/orcl
          jdbc:oracle:thin:@//db:1521/orcl                    | jdbc:oracle:thin:@//db:1521/orcl
          jdbc:db2://db:50000/orders:user=a;password=b;       | jdbc:db2://db:50000/orders
          jdbc:teradata://db/USER=a,PASSWORD=b                | jdbc:teradata://db
          """)
  void databaseLabelOmitsParametersAndCredentials(String url, String database) {
    assertThat(JdbcPattern.toDatabaseLabel(url)).isEqualTo(database);
    assertThat(new JdbcPattern(database).matches(database)).isTrue();
  }

  @Test
  void mariaDbDefaultPortIsOptional() {
    for (String pattern :
        new String[] {"jdbc:mariadb://db:3306/orders", "jdbc:mariadb://db/orders"}) {
      JdbcPattern parsed = new JdbcPattern(pattern);
      assertThat(parsed.matches(JdbcPattern.toDatabaseLabel("jdbc:mariadb://db/orders"))).isTrue();
      assertThat(parsed.matches(JdbcPattern.toDatabaseLabel("jdbc:mariadb://db:3306/orders")))
          .isTrue();
      assertThat(parsed.matches(JdbcPattern.toDatabaseLabel("jdbc:mariadb://db:33060/orders")))
          .isFalse();
    }
  }

  @Test
  void credentialsAndParametersNeverChangeAMatch() {
    JdbcPattern pattern = new JdbcPattern("JDBC:MySQL://*/Orders");
    for (int i = 0; i < 2000; i++) {
      String password = random.pickSequence(5, "p", "@", ":", "%40", "/orders");
      String name = random.pickOne("orders", "ORDERS", "stock");
      String url =
          "jdbc:mysql://"
              + random.pickOne("", "me:" + password + "@")
              + "db/"
              + name
              + random.pickOne("", "?x=", ";x=").replace("=", "=" + password);
      String database = JdbcPattern.toDatabaseLabel(url);
      assertThat(database).as(url).isEqualToIgnoringCase("jdbc:mysql://db/" + name);
      assertThat(pattern.matches(database)).isEqualTo(!name.equals("stock"));
    }
  }
}
