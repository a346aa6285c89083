package dev.weir.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.weir.config.RulesFile;
import dev.weir.rule.index.HttpRuleIndex;
import dev.weir.rule.match.HttpRoute;
import dev.weir.rule.match.RouteIndex;
import dev.weir.rule.match.UrlPath;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Finds the rules for one request, from its raw path. */
@State(Scope.Thread)
public class MatchingBenchmark {
  /**
   * Independent of the number of rules, so that reading a request from the array has a constant
   * cost.
   */
  private static final int REQUEST_COUNT = 1 << 14;

  @Param("0")
  public int shapeIndex;

  @Param("10")
  public int ruleCount;

  private final HttpRuleIndex<String> index = new HttpRuleIndex<>();
  private boolean isAdversarial;
  private TargetedRequest[] requests;
  private int nextRequestIndex;

  private record TargetedRequest(String host, String rawPath, String expectedRule) {}

  private record GetRoute(String method, String scheme, String host, int port, String path)
      implements HttpRoute {
    @Override
    public String getMethod() {
      return method;
    }

    @Override
    public String getScheme() {
      return scheme;
    }

    @Override
    public String getHost() {
      return host;
    }

    @Override
    public int getPort() {
      return port;
    }

    @Override
    public String getPath() {
      return path;
    }
  }

  @Setup
  public void setUp() throws Exception {
    RuleShape shape = RuleShape.ALL.get(shapeIndex);
    isAdversarial = shape.isAdversarial();
    String target = shape.isOutbound() ? "outbound" : "inbound";
    Path rulesFile =
        BenchmarkFiles.writeRulesFile(
            ruleCount,
            i -> target + " = \"" + shape.patternGenerator().apply(i) + "\", limit = 1/s");
    new RulesFile(rulesFile).read().rules.forEach(rule -> index.add(rule.selector, rule.name));
    requests =
        new SplittableRandom(1)
            .ints(isAdversarial ? 1 : REQUEST_COUNT, 0, ruleCount)
            .mapToObj(i -> createRequest(shape, i))
            .toArray(TargetedRequest[]::new);
  }

  @Benchmark
  public Object match() {
    TargetedRequest request = requests[nextRequestIndex++ & (requests.length - 1)];
    List<?> matches = findRules(request);
    checkState(matches.isEmpty() == isAdversarial, "a request matched the wrong number of rules");
    return matches;
  }

  @TearDown
  public void verifyMatches() {
    if (isAdversarial) {
      return;
    }
    for (TargetedRequest request : requests) {
      List<String> matches = findRules(request).stream().map(entry -> entry.value).toList();
      checkState(
          matches.equals(List.of(request.expectedRule())), "%s matched %s", request, matches);
    }
  }

  private static TargetedRequest createRequest(RuleShape shape, int ruleIndex) {
    String request = shape.requestGenerator().apply(ruleIndex);
    int slashIndex = request.indexOf('/');
    return new TargetedRequest(
        request.substring(0, slashIndex), request.substring(slashIndex), "r" + ruleIndex);
  }

  private List<RouteIndex.Entry<String>> findRules(TargetedRequest request) {
    HttpRoute route =
        new GetRoute("GET", "http", request.host(), 80, UrlPath.normalize(request.rawPath()));
    return index.find(route);
  }
}
