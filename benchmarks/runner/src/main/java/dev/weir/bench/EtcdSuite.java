package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures how long a rule change in etcd takes to become active on every JVM of a small fleet. */
final class EtcdSuite implements Suite {
  private static final int JVM_COUNT = 3;
  private static final String KEY = "/weir/bench";

  private final List<KeepAliveConnection> connections = new ArrayList<>();
  private HttpClient client;
  private String origin;
  private int changeCount;

  @Override
  public String getName() {
    return "etcd";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    origin = findFreeOrigin();
    Process etcd = startEtcd();
    List<ForkedJvm> servers = new ArrayList<>();
    try {
      BenchmarkChecks.waitUntil("etcd accepted a key", () -> tryPutRules("rules {}"));
      Path rulesFile =
          Files.writeString(
              Files.createTempFile(BenchmarkFiles.getTempDirectory(), "rules", ".conf"),
              "remote = \"" + origin.replace("http", "etcd") + KEY + "\"");
      for (int i = 0; i < JVM_COUNT; i++) {
        servers.add(
            new ForkedJvm(
                List.of(BenchmarkFiles.getAgentOption(rulesFile)),
                BenchmarkFiles.getTomcatArguments(OkServer.class)));
      }
      for (ForkedJvm server : servers) {
        connections.add(new KeepAliveConnection(server.awaitPort(OkServer.NAME)));
      }
      for (KeepAliveConnection connection : connections) {
        connection.send(KeepAliveConnection.encodeRequest("GET /"));
      }
      measureChanges(runMode.select(2, 10, 30), rowFilter);
    } finally {
      servers.forEach(ForkedJvm::close);
      etcd.destroyForcibly().waitFor();
    }
  }

  private void measureChanges(int repeatCount, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "A change in etcd, until it is active on " + JVM_COUNT + " Tomcats",
            "From before the put until all three reject the path that it limits to 0/s, probed every 10 ms. etcd and the JVMs share the machine.",
            "Change",
            "Times",
            "Median, ms",
            "Slowest, ms");
    double firstMillis = measureChange(1);
    table.printRow("the first inbound rule, which weaves Tomcat", 1, firstMillis, firstMillis);
    for (int ruleCount : new int[] {1, 200}) {
      String name = "one rule of " + ruleCount;
      if (rowFilter.test(name)) {
        List<Double> durationsMillis = new ArrayList<>();
        for (int i = 0; i < repeatCount; i++) {
          Thread.sleep(200);
          durationsMillis.add(measureChange(ruleCount));
        }
        table.printRow(
            name,
            repeatCount,
            Quantiles.median().compute(durationsMillis),
            Collections.max(durationsMillis));
      }
    }
  }

  private double measureChange(int ruleCount) throws Exception {
    String rejectedPath = "/closed" + changeCount++;
    String rulesText =
        IntStream.range(0, ruleCount)
            .mapToObj(i ->
                "r%d { inbound = \"%s\", limit = 0/s }"
                    .formatted(i, i == 0 ? rejectedPath : "/other" + i))
            .collect(Collectors.joining("\n", "rules {\n", "\n}"));
    byte[] request = KeepAliveConnection.encodeRequest("GET " + rejectedPath);
    long startNanos = System.nanoTime();
    BenchmarkChecks.waitUntil("etcd accepted the rules", () -> tryPutRules(rulesText));
    for (KeepAliveConnection connection : connections) {
      BenchmarkChecks.waitUntil("the change was active", () -> connection.send(request) == 429);
    }
    return (System.nanoTime() - startNanos) / 1e6;
  }

  private boolean tryPutRules(String rules) throws InterruptedException {
    String json =
        "{\"key\":\"" + encodeBase64(KEY) + "\",\"value\":\"" + encodeBase64(rules) + "\"}";
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(origin + "/v3/kv/put"))
            .POST(BodyPublishers.ofString(json))
            .build();
    try {
      return client.send(request, BodyHandlers.discarding()).statusCode() == 200;
    } catch (IOException e) {
      // etcd is not listening yet.
      return false;
    }
  }

  private static String encodeBase64(String rulesText) {
    return Base64.getEncoder().encodeToString(rulesText.getBytes(UTF_8));
  }

  private Process startEtcd() throws IOException {
    String peerOrigin = findFreeOrigin();
    return new ProcessBuilder(
            "etcd",
            "--data-dir=" + Files.createTempDirectory(BenchmarkFiles.getTempDirectory(), "etcd"),
            "--listen-client-urls=" + origin,
            "--advertise-client-urls=" + origin,
            "--listen-peer-urls=" + peerOrigin,
            "--initial-advertise-peer-urls=" + peerOrigin,
            "--initial-cluster=default=" + peerOrigin)
        .redirectErrorStream(true)
        .redirectOutput(Redirect.DISCARD)
        .start();
  }

  private static String findFreeOrigin() throws IOException {
    try (ServerSocket portProbe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "http://127.0.0.1:" + portProbe.getLocalPort();
    }
  }
}
