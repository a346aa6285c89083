package com.example.demo;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the shop under Weir through four scenarios. It fails if one does not behave as expected. */
public final class Demo {
  private static final int CONCURRENT_REQUEST_COUNT = 250;
  private static final String ADMIN_SETTINGS =
      "\n# The live page, on any free port.\nadmin { port = 0 }\n";

  private final ShopProcess shop;
  private final Path rulesFile;
  private final DemoClient client = new DemoClient();

  private Demo(ShopProcess shop, Path rulesFile) {
    this.shop = shop;
    this.rulesFile = rulesFile;
  }

  /** The only argument is the repository's root directory. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path root = Path.of(args[0]).normalize();
    Path rulesFile = root.resolve("example-apps/demo/target/rules.conf");
    Files.writeString(rulesFile, Files.readString(root.resolve("rules.conf")) + ADMIN_SETTINGS);

    printHeading("An unmodified Java 8 shop starts under Weir");
    try (ShopProcess shop = new ShopProcess(root, rulesFile)) {
      printHeading("Watch it live at " + shop.awaitAdminUrl());
      Demo demo = new Demo(shop, rulesFile);
      demo.showRateLimit();
      demo.showCircuitBreaker();
      demo.showTimeout();
      demo.showLiveReload();
      if (Boolean.getBoolean("demo.stay")) {
        printHeading("The shop stays up until Ctrl-C");
        IO.println("  Visit " + shop.getUrl("/catalogue") + ", /stock or /report");
        IO.println("  Watch " + shop.awaitAdminUrl());
        IO.println("  Edit  " + rulesFile);
        shop.awaitExit();
      } else {
        printHeading(
            "Done. Add -Ddemo.stay to keep the shop and its live page up, and edit its rules.");
      }
    }
  }

  private void showRateLimit() throws IOException, InterruptedException {
    printHeading("1. A limit: someone guesses passwords, and gets five tries a minute");
    client.sendAndExpect(5, "POST", shop.getUrl("/login"), 401, "Wrong");
    client.sendAndExpect(2, "POST", shop.getUrl("/login"), 429, "");
    shop.awaitLog("rule 'login' rejected");
  }

  private void showCircuitBreaker() throws IOException, InterruptedException {
    printHeading("2. A breaker: the supplier fails, calls to it are rejected, and it recovers");
    URI stockUrl = shop.getUrl("/stock");
    client.sendAndExpect(1, "GET", stockUrl, 200, "in stock");
    client.sendAndExpect(1, "POST", shop.getSupplierUrl("/break"), 200, "failing");
    client.sendAndExpect(3, "GET", stockUrl, 502, "returned status 500");
    shop.awaitLog("rule 'supplier' breaker opened");
    client.sendAndExpect(2, "GET", stockUrl, 502, "rejected the call");
    client.sendAndExpect(1, "POST", shop.getSupplierUrl("/recover"), 200, "healthy");
    IO.println("  ... three seconds pass, and the breaker lets probes through");
    Thread.sleep(3000);
    client.sendAndExpect(3, "GET", stockUrl, 200, "in stock");
    shop.awaitLog("rule 'supplier' breaker closed");
  }

  private void showTimeout() throws IOException, InterruptedException {
    printHeading(
        "3. A timeout: the supplier hangs, stock requests pile up, and the shop stays responsive");
    URI stockUrl = shop.getUrl("/stock");
    client.sendAndExpect(1, "POST", shop.getSupplierUrl("/hang"), 200, "hanging");
    client.sendAndExpect(1, "GET", stockUrl, 502, "stopped the call at its timeout");
    IO.println(
        "  ... " + CONCURRENT_REQUEST_COUNT + " concurrent requests; Tomcat has 200 threads");
    ConcurrentRequests requests =
        new ConcurrentRequests(client, CONCURRENT_REQUEST_COUNT, stockUrl);
    client.sendAndExpect(2, "GET", shop.getUrl("/catalogue"), 200, "kettle");
    requests.expectResponses("stopped the call", "rejected the call");
    client.sendAndExpect(1, "POST", shop.getSupplierUrl("/recover"), 200, "healthy");
  }

  private void showLiveReload() throws IOException, InterruptedException {
    printHeading("4. A live change: the catalogue is closed and reopened, with no restart");
    URI catalogueUrl = shop.getUrl("/catalogue");
    client.sendAndExpect(1, "GET", catalogueUrl, 200, "kettle");
    editRules("limit = 100/s", "limit = 0/s");
    client.sendAndExpect(2, "GET", catalogueUrl, 429, "");
    editRules("limit = 0/s", "limit = 100/s");
    // A reload never grants a new burst, so the token bucket needs time to refill.
    Thread.sleep(100);
    client.sendAndExpect(1, "GET", catalogueUrl, 200, "kettle");
  }

  private void editRules(String oldText, String newText) throws IOException, InterruptedException {
    IO.println("  edit rules.conf:  " + oldText + "  ->  " + newText);
    Files.writeString(rulesFile, Files.readString(rulesFile).replace(oldText, newText));
    shop.awaitLog("reloaded");
  }

  private static void printHeading(String text) {
    System.out.printf("%n%s%n%n", text);
  }
}
