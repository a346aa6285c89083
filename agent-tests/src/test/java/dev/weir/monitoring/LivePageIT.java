package dev.weir.monitoring;

import static dev.weir.harness.Awaits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.ServerProcess;
import dev.weir.harness.TestHttpClient;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Tests the live page in headless Chromium, with token authentication. */
class LivePageIT {
  private static final Path CHROMIUM = Path.of("/usr/bin/chromium");
  private static final Path DRIVER = Path.of("/usr/bin/chromedriver");
  private static final String ADMIN_SETTINGS = "admin { port = 0, token = hunter2 }\n";
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private static ChromeDriver chromium;
  private static MonitoredApp app;
  private static TestHttpClient admin;
  private static StatusStubServer failingServer;
  private static TestHttpClient relay;

  @BeforeAll
  static void startAppAndBrowser(@TempDir Path directory) throws Exception {
    ServerProcess.requireProgram(CHROMIUM, "chromium");
    ServerProcess.requireProgram(DRIVER, "chromium-driver");
    failingServer = new StatusStubServer(request -> 500);
    app =
        new MonitoredApp(
            Jdk.JDK_17,
            directory,
            ADMIN_SETTINGS + "rules {}",
            MonitoredApp.createRelayArguments(failingServer));
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(CHROMIUM.toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    chromium =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(DRIVER.toFile()).build(),
            options);
    admin = app.awaitAdminClient();
    relay = app.awaitServerClient("relay");
  }

  @AfterAll
  static void stopAppAndBrowser() {
    try (StatusStubServer upstream = failingServer;
        MonitoredApp monitoredApp = app) {
      if (chromium != null) {
        chromium.quit();
      }
    }
  }

  @BeforeEach
  void clearBrowserLog() {
    chromium.get("about:blank");
    chromium.manage().logs().get("browser");
  }

  private static void openPage() {
    chromium.get(admin.origin().replace("//", "//ann:hunter2@"));
  }

  /** Reads all matching elements in one script call, since the page re-renders itself. */
  @SuppressWarnings("unchecked")
  private static List<String> getProperties(String selector, String property) {
    return (List<String>)
        chromium.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.%s)"
                .formatted(property),
            selector);
  }

  private static List<String> getTexts(String selector) {
    return getProperties(selector, "innerText");
  }

  private static String getText(String selector) {
    return String.join("\n", getTexts(selector));
  }

  private static String getSvgPathData(String selector) {
    return String.join("", getProperties(selector, "getAttribute('d')"));
  }

  @Test
  void showsUnhealthyRulesFirstWithChartsKeysAndEventsAndEscapesMarkup() throws Exception {
    app.reloadRules(
        ADMIN_SETTINGS
            + """
            rules {
              absent { inbound = "/absent", limit = 1/s }
              paths { inbound = "/x/*", limit { rate = 0/s, per = [path, header.X-Key] } }
              supplier {
                outbound = "127.0.0.1/stock", concurrency = 9
                breaker { consecutive-failures = 2, open-for = 1h }
              }
            }\
            """);
    relay.getStatuses(3, "/stock", "b3", "a3ce929d0e0e4736-e457b5a2e4d86bd1");
    openPage();

    waitUntil(() -> {
      relay.getStatus("/x/%3Cimg%20src=x%20onerror=alert(1)%3E", "X-Key", "hunter2");
      assertThat(getTexts(".rule h2")).containsExactly("supplier", "paths", "absent");
      assertThat(getTexts(".state")).containsExactly("breaker open", "refusing", "never matched");
      assertThat(getSvgPathData(".refusing path.refused")).contains("L");
      assertThat(getSvgPathData(".breaker-open path.limit")).contains("L");
      assertThat(getSvgPathData(".breaker-open .band .open")).isNotEmpty();
    });

    assertThat(getText(".breaker-open")).contains("9 limit", "admitted 2, failed 2, refused 1");
    assertThat(getText(".keys")).contains(MARKUP, "header.x-key (masked f52f)");
    assertThat(getText("#events")).contains("breaker opened", "trace a3ce929d0e0e4736");
    assertThat(getText("#verdict")).contains("1 rule with a breaker open");
    assertThat(getText("body")).doesNotContain("hunter2");
    assertThat(getTexts("img")).isEmpty();
    assertThat(chromium.manage().logs().get("browser").getAll()).isEmpty();
  }

  @Test
  void showsRejectedReloadBannerUntilFixedAndReportsLostConnection() throws Exception {
    openPage();

    app.reloadRules(ADMIN_SETTINGS + "rules.bad { inbound = \"/\", limit = \"" + MARKUP + "\" }");
    waitUntil(
        () -> assertThat(getText("#banners")).contains("reload rejected", "rules.conf:2", MARKUP));
    assertThat(chromium.getTitle()).startsWith("Reload rejected");
    assertThat(getTexts("img")).isEmpty();

    app.reloadRules(ADMIN_SETTINGS + "rules {}");
    waitUntil(() -> assertThat(getText("#banners")).isEmpty());

    app.reloadRules("rules {}");
    waitUntil(() -> assertThat(getText("#lost")).contains("Weir is not responding"));
    app.reloadRules(ADMIN_SETTINGS + "rules {}");
    admin = app.awaitAdminClient();
  }

  @Test
  void paginatesAndFiltersThousandRules() throws Exception {
    app.reloadRules(
        IntStream.range(0, 1000)
            .mapToObj(i -> "r%03d { inbound = \"/r/%d\", limit = 9/s }\n".formatted(i, i))
            .collect(Collectors.joining("", ADMIN_SETTINGS + "rules {\n", "}")));
    relay.getStatus("/r/777");
    openPage();

    waitUntil(() -> assertThat(getTexts(".rule h2")).hasSize(20).startsWith("r777", "r000"));
    chromium.findElement(By.id("next")).click();
    assertThat(getText("#range")).isEqualTo("21–40 of 1,000 rules");
    assertThat(getTexts(".rule h2")).startsWith("r019");

    chromium.findElement(By.id("filter")).sendKeys("/r/543");
    assertThat(getTexts(".rule h2")).containsExactly("r543");
  }
}
