package com.example.demo;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The shop's JVM, running with the agent. Its output is echoed line by line. */
final class ShopProcess implements AutoCloseable {
  private static final String END_OF_OUTPUT = "\0";
  private static final String ADMIN_URL_PREFIX = "admin page at ";

  private final BlockingQueue<String> unreadLines = new LinkedBlockingQueue<>();

  /** The URL is logged in no fixed order relative to the other lines. */
  private final CompletableFuture<String> adminUrl = new CompletableFuture<>();

  private final Process process;
  private final URI supplierOrigin;
  private final URI shopOrigin;

  ShopProcess(Path root, Path rulesFile) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String agent = "-javaagent:agent/target/weir-agent.jar=" + root.relativize(rulesFile);
    String app = "example-apps/shop/target/shop.jar";
    IO.println("  $ java " + agent + " -jar " + app + " 0");
    process =
        new ProcessBuilder(java, agent, "-jar", app, "0")
            .directory(root.toFile())
            .redirectErrorStream(true)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    new Thread(this::echoOutput).start();
    try {
      supplierOrigin = awaitOrigin("supplier");
      shopOrigin = awaitOrigin("shop");
    } catch (IllegalStateException e) {
      process.destroy();
      throw e;
    }
  }

  URI getUrl(String path) {
    return shopOrigin.resolve(path);
  }

  URI getSupplierUrl(String path) {
    return supplierOrigin.resolve(path);
  }

  String awaitAdminUrl() {
    return adminUrl.orTimeout(60, TimeUnit.SECONDS).join();
  }

  /** Waits for the next line that contains the text, and returns what follows it. */
  String awaitLog(String text) throws InterruptedException {
    while (true) {
      String line = unreadLines.poll(60, TimeUnit.SECONDS);
      if (line == null || line.equals(END_OF_OUTPUT)) {
        throw new IllegalStateException("The shop never logged: " + text);
      }
      if (line.contains(text)) {
        return line.substring(line.indexOf(text) + text.length());
      }
    }
  }

  void awaitExit() throws InterruptedException {
    process.waitFor();
  }

  @Override
  public void close() {
    // Process.destroy would also close the stream that is still being echoed.
    process.toHandle().destroy();
    process.onExit().join();
  }

  private URI awaitOrigin(String server) throws InterruptedException {
    return URI.create(awaitLog(server + " listening on "));
  }

  private void echoOutput() {
    process
        .inputReader()
        .lines()
        .forEach(line -> {
          IO.println("  | " + line);
          unreadLines.add(line);
          if (line.contains(ADMIN_URL_PREFIX)) {
            adminUrl.complete(
                line.substring(line.indexOf(ADMIN_URL_PREFIX) + ADMIN_URL_PREFIX.length()));
          }
        });
    unreadLines.add(END_OF_OUTPUT);
  }
}
