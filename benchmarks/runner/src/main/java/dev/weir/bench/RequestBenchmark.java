package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.servlet.FilterChain;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.tomcat.util.buf.MessageBytes;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Passes a Tomcat request through a woven no-op filter chain, without network I/O. */
@State(Scope.Thread)
public class RequestBenchmark implements FilterChain {
  private static final int VARIANT_COUNT = 10_000;

  @Param("0")
  public int shapeIndex;

  @Param("")
  public String rulesFile;

  private final SplittableRandom random = new SplittableRandom(1);
  private final org.apache.coyote.Request coyoteRequest = new org.apache.coyote.Request();
  private final Request request = new Request(new Connector());
  private final Response response = new Response();
  private final String[] paths = new String[VARIANT_COUNT];
  private final String[] clientIds = new String[VARIANT_COUNT];
  private MessageBytes clientHeader;
  private boolean admitted;

  @Setup
  public void setUp() {
    RequestShape shape = RequestShape.ALL.get(shapeIndex);
    for (int i = 0; i < VARIANT_COUNT; i++) {
      String[] uriParts = shape.uriGenerator().apply(i).split("\\?", 2);
      paths[i] = uriParts[0].intern();
      coyoteRequest.queryString().setString(uriParts.length > 1 ? uriParts[1] : null);
      clientIds[i] = ("client-" + (1000 + i % 1000)).intern();
    }
    coyoteRequest.setMethod("GET");
    shape
        .headers()
        .forEach((name, value) -> coyoteRequest.getMimeHeaders().addValue(name).setString(value));
    clientHeader = coyoteRequest.getMimeHeaders().addValue("X-Client");
    request.setCoyoteRequest(coyoteRequest);
    request.setRemoteAddr("10.1.2.3");
    response.setCoyoteResponse(new org.apache.coyote.Response());
    response.setRequest(request);
    // The response is never sent, so discard the body of a rejection.
    response.setSuspended(true);
  }

  @Benchmark
  public void serve() {
    checkState(sendRequest(), "a request was rejected");
  }

  private boolean sendRequest() {
    int variantIndex = random.nextInt(VARIANT_COUNT);
    coyoteRequest.requestURI().setString(paths[variantIndex]);
    clientHeader.setString(clientIds[variantIndex]);
    admitted = false;
    doFilter(request.getRequest(), response.getResponse());
    return admitted;
  }

  @Override
  public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse) {
    admitted = true;
  }

  @TearDown
  public void verifyRulesApply() throws IOException {
    BenchmarkFiles.setRatesToZero(Path.of(rulesFile));
    BenchmarkChecks.waitUntil(
        "every request was rejected", () -> IntStream.range(0, 100).noneMatch(i -> sendRequest()));
  }
}
