package dev.weir.bench;

import dev.weir.harness.Libraries;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** JVM options for the agents whose start-up time is compared with Weir's. */
final class BaselineAgents {
  private BaselineAgents() {}

  static List<String> createNoOpAgentOptions() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", NoOpAgent.class.getName());
    String entryName = NoOpAgent.class.getName().replace('.', '/') + ".class";
    Path jar = BenchmarkFiles.getTempDirectory().resolve("idle-agent.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream in = NoOpAgent.class.getResourceAsStream("/" + entryName)) {
      out.putNextEntry(new JarEntry(entryName));
      in.transferTo(out);
    }
    return List.of("-javaagent:" + jar);
  }

  /**
   * Returns options that make no network calls: there is no exporter, and the only resource
   * detector queries the JVM.
   */
  static List<String> getOpenTelemetryOptions() {
    return List.of(
        "-javaagent:"
            + Libraries.resolveFile("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0"),
        "-Dotel.traces.exporter=none",
        "-Dotel.metrics.exporter=none",
        "-Dotel.logs.exporter=none",
        "-Dotel.resource.providers.aws.enabled=false",
        "-Dotel.resource.providers.azure.enabled=false",
        "-Dotel.resource.providers.gcp.enabled=false",
        "-Dotel.java.enabled.resource.providers=io.opentelemetry.instrumentation.resources.ProcessRuntimeResourceProvider");
  }
}
