package dev.weir.rule.match;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.rule.SeededRandom;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcUrlTest {
  private static final String MARKER = "zq";
  private static final String[] PUNCTUATION = "?;@/\"':,()[]{}=&#!\\ %*$<>|".split("", 0);

  private final SeededRandom random = new SeededRandom();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://a.example:5432,b.example:5432/orders",
        "jdbc:postgresql://[fd00::1%eth0]:5432/orders",
        "jdbc:postgresql://db/",
        "jdbc:postgresql:orders",
        "jdbc:mysql:loadbalance://a:3306, b:3306/my_db-1",
        "jdbc:mysql+srv://db.example/заказы",
        "jdbc:mysql:///orders",
        "jdbc:mysql://[a:3306,b:3306]/orders",
        "jdbc:mysql://address=(host=a)(port=1),address=(host=b)(type=replica)/orders",
        "jdbc:mysql://(host=a,port=1),(host=b,port=2)/orders",
        "jdbc:sqlserver://db\\SQLEXPRESS:1433",
        "jdbc:jtds:sqlserver://db:1433/orders",
        "jdbc:oracle:thin:@db:1521:ORCL",
        "jdbc:oracle:thin:@tcps://a,b:1522/orders.example:dedicated/one",
        "jdbc:oracle:oci:@orders_high",
        "jdbc:oracle:thin:@ldap://dir:389/sales,cn=OracleContext,dc=example,dc=com",
        "jdbc:oracle:thin:@(DESCRIPTION = (RETRY_COUNT=20) (ADDRESS = (PROTOCOL = TCP)(HOST = db)"
            + "(PORT = 1521))\n (CONNECT_DATA = (SERVER = DEDICATED) (SERVICE_NAME = orders)) )",
        "jdbc:tibero:thin:@db:8629:orders",
        "jdbc:db2://db:50000/ORDERS",
        "jdbc:db2://db:50000/ORDERS:currentSchema=SHOP",
        "jdbc:db2:orders",
        "jdbc:informix-sqli://db:9088/orders:INFORMIXSERVER=ol_1",
        "jdbc:teradata://db/DATABASE=orders,DBS_PORT=1025",
        "jdbc:sybase:Tds:db:5000/orders",
        "jdbc:h2:mem:",
        "jdbc:h2:mem:orders",
        "jdbc:h2:~/orders",
        "jdbc:h2:file:/builds/job@2/orders",
        "jdbc:h2:tcp://db:9092/mem:orders",
        "jdbc:sqlite::memory:",
        "jdbc:sqlite:C:\\Program Files (x86)\\orders.db",
        "jdbc:ucanaccess://C:/my data/orders.mdb",
        "jdbc:derby://db:1527/memory:orders",
        "jdbc:firebirdsql:db/3050:/data/orders.fdb",
        "jdbc:trino://db:8080/hive/orders",
        "jdbc:cloudspanner:/projects/p/instances/i/databases/orders",
        "jdbc:bigquery://https://api.example/bigquery/v2:443",
        "jdbc:avatica:remote:url=http://db:8765",
        "jdbc:timesten:direct:dsn=orders",
        "jdbc:tc:postgresql:16.1:///orders",
        "jdbc:p6spy:h2:mem:orders",
        "jdbc:p6spy:oracle:thin:@//db:1521/orders",
        "jdbc:otel:postgresql:orders",
      })
  void urlWithoutSecretsIsItsOwnLabelAndPattern(String url) {
    String expected = url.toLowerCase(Locale.ROOT);
    for (String properties : new String[] {"", ";a=b", "?user=me@example.com&password=a@b/c"}) {
      assertThat(JdbcPattern.toDatabaseLabel(url + properties))
          .as(url + properties)
          .isEqualTo(expected);
    }
    assertThat(new JdbcPattern(url).matches(expected)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          jdbc:db2://h/db:accessToken=zq;                        | jdbc:db2://h/db
          jdbc:db2://h:1/db:apiKey=zq@zq;user=a;                 | jdbc:db2://h:1/db
          jdbc:db2:db:accessToken=zq;                            | jdbc:db2:db
          jdbc:oracle:thin:scott/zq?zq;zq@h:1521:db              | jdbc:oracle:thin:@h:1521:db
          jdbc:oracle:thin:scott/zq@zq//zq@//h/db?a=b            | jdbc:oracle:thin:@//h/db
          jdbc:oracle:thin:scott/"zq@zq/zq?zq=zq"@h/db           | jdbc:oracle:thin:@h/db
          jdbc:oracle:thin:scott/zq@zq/zq?zq=zq@h/db             | jdbc:oracle:thin:@
          jdbc:oracle:oci:scott/zq                               | jdbc:oracle:oci:
          jdbc:oracle:oci:/@alias                                | jdbc:oracle:oci:@alias
          jdbc:oracle:thin:@(description=(host=h)(token="z)zq")) | jdbc:oracle:thin:@(description=(host=h))
          jdbc:oracle:thin:@(description=(security=(a=zq))(sid=d)) | jdbc:oracle:thin:@(description=(sid=d))
          jdbc:p6spy:oracle:thin:scott/zq;zq@h/db                | jdbc:p6spy:oracle:thin:@h/db
          jdbc:mysql://address=(password=zq@zq)(host=h)/db       | jdbc:mysql://address=(host=h)/db
          jdbc:mysql://(password2=zq,host=h,user=a,port=1)/db    | jdbc:mysql://(host=h,port=1)/db
          jdbc:mysql://(host=h,password=zq)/zq)/db               | jdbc:mysql://
          jdbc:mysql://me:zq?zq;zq/zq@zq@h/db                    | jdbc:mysql://h/db
          jdbc:mysql://me:zq==@h/db                              | jdbc:mysql://h/db
          jdbc:mysql://me:zq@a:1,me:zq@b:2/db                    | jdbc:mysql://b:2/db
          jdbc:mysql://me:zq?zq=zq@h/db                          | jdbc:mysql://
          jdbc:mysql://h:${port}/db?password=zq@zq               | jdbc:mysql://
          jdbc:mysql://h/db&password=zq                          | jdbc:mysql://h/db
          jdbc:teradata://h/LOGDATA=zq,DATABASE=zq               | jdbc:teradata://h
          jdbc:teradata://h/DATABASE=db,NEW_PASSWORD='zq,zq'     | jdbc:teradata://h/database=db
          jdbc:informix-sqli://h:1/db:pwd=zq;informixserver=a    | jdbc:informix-sqli://h:1/db
          jdbc:sqlserver://h:1;password={zq;zq@zq}               | jdbc:sqlserver://h:1
          jdbc:h2:mem:db;PASSWORD=zq@zq                          | jdbc:h2:mem:db
          jdbc:cubrid:h:33000:db:dba:zq@zq:                      | jdbc:cubrid:h:33000:db
          jdbc:odbc:PWD=zq;DSN=db                                | jdbc:odbc:
          jdbc:acme://zq@h/db#zq                                 | jdbc:acme://h/db
          jdbc:acme://h:zq/db                                    | jdbc:acme://h
          jdbc:acme://h/db:me:zq                                 | jdbc:acme://h/db
          jdbc:acme://h/db/token = zq                            | jdbc:acme://h/db
          jdbc:acme:h:me:zq                                      | jdbc:acme:h
          jdbc:acme:me:zq:zq@h:1                                 | jdbc:acme:@h:1
          zq                                                     | jdbc:
          """)
  void labelOmitsSecretsAndPatternRejectsThem(String url, String expected) {
    assertThat(JdbcPattern.toDatabaseLabel(url)).isEqualTo(expected);
    assertThat(new JdbcPattern(expected).matches(expected)).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new JdbcPattern(url))
        .withMessageNotContaining(MARKER);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                             | jdbc:acme:token=a
          jdbc:*://db:*/orders          | jdbc:postgresql://db:5432/orders?password=a@b
          jdbc:oracle:*                 | jdbc:oracle:thin:scott/tiger@db:1521:orcl
          jdbc:oracle:*@//db*           | jdbc:oracle:thin:scott/tiger@//db:1521/orcl
          *(host=db)*name=orders)*      | jdbc:oracle:thin:@(DESCRIPTION=(HOST=db)(X=1)(SERVICE_NAME=orders))
          jdbc:mysql://*/orders         | jdbc:mysql://(host=db,sslMode=REQUIRED)/orders
          jdbc:informix-sqli:*/orders:* | jdbc:informix-sqli://db:9088/orders:INFORMIXSERVER=a;user=b
          """)
  void wildcardPatternMatchesAndIsAValidTierKey(String pattern, String url) {
    assertThat(new JdbcPattern(pattern).matches(JdbcPattern.toDatabaseLabel(url))).isTrue();
    assertThat(JdbcPattern.normalizeTierKey(pattern)).isEqualTo(pattern);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:db2://*/db:accessToken=zq",
        "*token=zq*",
        "jdbc:mysql://me:zq@*/db",
        "jdbc:oracle:thin:scott/zq@*",
        "jdbc:acme:me:zq@*",
        "jdbc:h2:*;zq"
      })
  void wildcardPatternWithASecretIsRejected(String pattern) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new JdbcPattern(pattern))
        .withMessageNotContaining(MARKER);
  }

  @Test
  void tierKeyMayBeAUrlWithProperties() {
    assertThat(JdbcPattern.normalizeTierKey("jdbc:db2://H/db:accessToken=zq;"))
        .isEqualTo("jdbc:db2://h/db");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://h:5432/db?user=a&password=SECRET&ssl=true",
        "jdbc:postgresql:db?sslpassword=SECRET",
        "jdbc:mysql://me:SECRET@h:3306/db",
        "jdbc:mysql://me:SECRET@h/db?trustCertificateKeyStorePassword=SECRET",
        "jdbc:mysql://address=(host=h)(password=SECRET)(port=1)/db",
        "jdbc:mysql://(host=h,password2=SECRET),(host=i)/db",
        "jdbc:oracle:thin:scott/SECRET@h:1521:db",
        "jdbc:oracle:thin:scott/\"SECRET\"@//h:1521/db?wallet_password=SECRET",
        "jdbc:oracle:thin:scott/SECRET@(DESCRIPTION=(ADDRESS=(HOST=h)))",
        "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=h))(SECURITY=(WALLET_PASSWORD=SECRET)))",
        "jdbc:log4jdbc:oracle:oci:scott/SECRET@alias",
        "jdbc:db2://h:50000/db:accessToken=SECRET;",
        "jdbc:teradata://h/DATABASE=db,LOGDATA=SECRET,TMODE=ANSI",
        "jdbc:informix-sqli://h:9088/db:pwd=SECRET;INFORMIXSERVER=a",
        "jdbc:sqlserver://h\\a:1433;accessToken={SECRET};databaseName=db",
        "jdbc:h2:file:/data/db;CIPHER=AES;PASSWORD=SECRET",
        "jdbc:p6spy:h2:tcp://h/~/db;PASSWORD=SECRET",
        "jdbc:cubrid:h:33000:db:dba:SECRET:",
        "jdbc:acme://h/db,pin=SECRET",
        "jdbc:acme:pin=SECRET",
        "jdbc:acme:me/SECRET@h",
      })
  void generatedSecretNeverAppearsInALabel(String template) {
    for (int i = 0; i < 5000; i++) {
      String secret = generateSecret();
      String url = template.replace("SECRET", secret);
      String label = JdbcPattern.toDatabaseLabel(url);
      // A driver also reads @host/database?key= as the end of the credentials.
      if (!(template.contains("//me:") && secret.matches(".*@[^@]*/[^@]*[?;][^@]*=.*"))) {
        assertThat(label).as(url).doesNotContain(MARKER);
      }
      assertThat(JdbcPattern.toDatabaseLabel(label)).as(url).isEqualTo(label);
    }
  }

  private String generateSecret() {
    StringBuilder secret = new StringBuilder();
    for (int remaining = random.nextInt(4); remaining >= 0; remaining--) {
      secret.append(random.pickSequence(2, PUNCTUATION)).append(MARKER);
    }
    return secret + random.pickSequence(1, PUNCTUATION);
  }

  /** A quadratic scan would not finish these inputs, and unbounded recursion would overflow. */
  @ParameterizedTest
  @ValueSource(
      strings = {"@", "a=", "a:", "(a=", "(a=\")", ", ", " ", "İ", "a@b=", ":1", "(host=a)"})
  void longRepetitiveUrlOmitsItsPassword(String unit) {
    for (String prefix : new String[] {"jdbc:", "jdbc:a://", "jdbc:oracle:thin:@", "jdbc:h2:"}) {
      String label = JdbcPattern.toDatabaseLabel(prefix + unit.repeat(300_000) + ";password=zq@zq");

      assertThat(label.contains(MARKER)).as(prefix).isFalse();
    }
  }
}
