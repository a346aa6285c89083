package dev.weir.admin;

import com.grack.nanojson.JsonWriter;
import dev.weir.admin.http.AdminHttpServer;
import dev.weir.admin.http.AdminResponse;
import dev.weir.admin.http.Endpoint;
import dev.weir.admin.http.RequestDispatcher;
import dev.weir.engine.Engine;
import dev.weir.rule.settings.AdminSpec;
import dev.weir.time.PeriodicThread;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import org.jspecify.annotations.Nullable;

/** Runs the admin HTTP server and its endpoints while the rules file configures an admin port. */
public final class AdminService {
  private final Engine engine;
  private final Map<String, Endpoint> endpoints = new ConcurrentHashMap<>();
  private final MetricsHistory history = new MetricsHistory(System.nanoTime());
  private final PeriodicThread sampler =
      new PeriodicThread("history", MetricsHistory.STEP_MILLIS, this::recordSample);
  private @Nullable AdminHttpServer server;

  public AdminService(Engine engine, String rulesFile) {
    this.engine = engine;
    registerEndpoint("/", query -> loadResource("page.html", "text/html"));
    registerEndpoint("/page.css", query -> loadResource("page.css", "text/css"));
    registerEndpoint("/page.js", query -> loadResource("page.js", "text/javascript"));
    registerEndpoint("/charts.js", query -> loadResource("charts.js", "text/javascript"));
    registerEndpoint("/status.json", new StatusEndpoint(engine, history, rulesFile));
    registerEndpoint(
        "/suggest.json",
        query ->
            AdminResponse.ofJson(
                JsonWriter.string().object().value("draft", engine.generateDraft()).end().done()));
    registerEndpoint("/metrics", query -> PrometheusExporter.exportMetrics(engine));
  }

  public void registerEndpoint(String path, Endpoint endpoint) {
    endpoints.put(path, endpoint);
  }

  /** Starts listening in the background, or rebinds if the address in {@code spec} has changed. */
  public void startListening(AdminSpec spec) {
    RequestDispatcher dispatcher = new RequestDispatcher(endpoints, spec.token);
    if (server == null) {
      sampler.start();
    } else if (server.hasAddress(spec)) {
      server.setDispatcher(dispatcher);
      return;
    } else {
      server.close();
    }
    server = new AdminHttpServer(spec, dispatcher);
    server.start();
  }

  public void close() {
    sampler.stop();
    if (server != null) {
      server.close();
    }
  }

  private void recordSample() {
    history.addSample(engine.getMetricsSnapshots(), System.nanoTime());
  }

  private static AdminResponse loadResource(String name, String contentType) throws IOException {
    InputStream in = Objects.requireNonNull(AdminService.class.getResourceAsStream(name), name);
    return AdminResponse.of(
        contentType + "; charset=utf-8", EntityUtils.toByteArray(new InputStreamEntity(in, null)));
  }
}
