package dev.weir.lifecycle;

import static dev.weir.harness.LoadGenerator.countAdmitted;
import static dev.weir.harness.LoadGenerator.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The example apps as users run them: {@code java -javaagent:… -jar …}. */
class ExampleAppsIT {
  private static final String SHOP_JAR = "example-apps/shop/target/shop.jar";
  private static final String STOREFRONT_JAR = "example-apps/storefront/target/storefront.jar";

  @ParameterizedTest
  @EnumSource(names = {"JDK_8", "JDK_17", "JDK_25"})
  void rootRulesFileProtectsShop(Jdk jdk) throws Exception {
    try (Jvm jvm =
        Jvm.start(
            jdk,
            Jvm.PROJECT_ROOT,
            Jvm.createAgentOption(Path.of("rules.conf")),
            "-jar",
            SHOP_JAR,
            "0")) {
      TestHttpClient supplier = awaitServerClient(jvm, "supplier");
      TestHttpClient shop = awaitServerClient(jvm, "shop");

      assertThat(shop.getStatus("/health")).isEqualTo(200);
      assertThat(shop.get("/catalogue").body()).contains("kettle $30.00");
      assertThat(countAdmitted(8, () -> shop.sendForStatus("POST", "/login") == 401)).isEqualTo(5);

      var reports =
          Stream.generate(() -> runInBackground(() -> shop.get("/report").body()))
              .limit(4)
              .toList();
      assertThat(reports)
          .map(Future::get)
          .anyMatch(body -> body.contains("204 x mug"))
          .anyMatch(body -> body.contains("rule 'reports' rejected"));

      assertThat(supplier.sendForStatus("POST", "/hang")).isEqualTo(200);
      assertThat(shop.get("/stock").body()).contains("rule 'supplier' stopped the call");

      assertThat(supplier.sendForStatus("POST", "/break")).isEqualTo(200);
      assertThat(shop.getStatuses(3, "/stock")).containsOnly(502);
      assertThat(shop.get("/stock").body()).contains("rule 'supplier' rejected");
    }
  }

  @Test
  void guardsInboundAndOutboundCallsOfSpringBootFatJar(@TempDir Path directory) throws Exception {
    Jdk jdk = Jdk.JDK_25;
    Path rules =
        Files.writeString(
            directory.resolve("rules.conf"),
            """
            rules {
              welcome { inbound = "GET /welcome", limit = 20/day }
              shop { outbound = "127.0.0.1/catalogue", limit = 10/day }
            }\
            """);
    try (Jvm shop = Jvm.start(jdk, Jvm.PROJECT_ROOT, "-jar", SHOP_JAR, "0")) {
      awaitServerClient(shop, "supplier");
      String shopUrl = "--shop.url=" + awaitServerClient(shop, "shop").origin();
      try (Jvm jvm =
          Jvm.start(
              jdk,
              Jvm.PROJECT_ROOT,
              Jvm.createAgentOption(rules),
              "-jar",
              STOREFRONT_JAR,
              "--server.port=0",
              shopUrl)) {
        TestHttpClient storefront = awaitServerClient(jvm, "storefront");

        assertThat(countAdmitted(50, () -> storefront.getStatus("/welcome") == 200)).isEqualTo(20);
        assertThat(countAdmitted(30, () -> storefront.get("/offers").body().contains("kettle")))
            .isEqualTo(10);
        assertThat(storefront.get("/offers").body())
            .contains("ConnectException", "rule 'shop' rejected");
      }
    }
  }

  private static TestHttpClient awaitServerClient(Jvm jvm, String server)
      throws InterruptedException {
    String logPrefix = server + " listening on ";
    return new TestHttpClient(jvm.out.awaitEntry(logPrefix).substring(logPrefix.length()));
  }
}
