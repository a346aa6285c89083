package dev.weir.bench;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Inbound rules, and requests that each match one or more of them. {@code RATE} in a rule is a
 * placeholder for its rate. A request's URI and {@code X-Client} header vary with its index.
 */
record RequestShape(
    String name,
    int ruleCount,
    IntFunction<String> ruleGenerator,
    IntFunction<String> uriGenerator,
    Map<String, String> headers) {
  private static final String ALL_PATHS = "inbound = \"/api/**\", ";
  private static final String QUERY_PARAMETERS =
      IntStream.range(0, 40)
          .mapToObj(i -> "name" + i + "=" + "v".repeat(50))
          .collect(Collectors.joining("&"));

  static final List<RequestShape> ALL =
      List.of(
          createPerServiceShape("1 rule", 1),
          createPerServiceShape("200 rules", 200),
          createPerServiceShape("10,000 rules", 10_000),
          new RequestShape(
              "200 rules under 2 broad ones",
              202,
              i -> i == 0 || i == 201 ? ALL_PATHS + "limit = RATE" : formatServiceRule(i - 1),
              i -> OkServer.getServicePath(i % 200) + "/42",
              Map.of()),
          new RequestShape(
              "5 rules on one request",
              5,
              i -> ALL_PATHS + "limit = RATE",
              RequestShape::getItemPath,
              Map.of()),
          new RequestShape(
              "100 rules on one path, distinguished by a header",
              100,
              i ->
                  ALL_PATHS
                      + "limit = RATE, when { header.X-Client = \"*"
                      + (i < 10 ? "0" : "")
                      + i
                      + "\" }",
              RequestShape::getItemPath,
              Map.of()),
          createSingleRuleShape(
              "limit, breaker and concurrency",
              "limit = RATE, breaker = on, concurrency = 9",
              RequestShape::getItemPath,
              Map.of()),
          createSingleRuleShape(
              "when and unless",
              "limit = RATE, when { header.X-Client = \"client-*\" }, unless { ip = [192.168.0.0/16] }",
              RequestShape::getItemPath,
              Map.of()),
          createKeyedShape("per ip", "ip", RequestShape::getItemPath, Map.of()),
          createKeyedShape(
              "per ip, behind 2 proxies",
              "ip",
              RequestShape::getItemPath,
              Map.of("X-Forwarded-For", "203.0.113.9, 10.0.0.7")),
          createKeyedShape("per header", "header.X-Client", RequestShape::getItemPath, Map.of()),
          createKeyedShape(
              "per header, among 100",
              "header.X-Client",
              RequestShape::getItemPath,
              IntStream.range(0, 99)
                  .boxed()
                  .collect(Collectors.toMap(i -> "X-Other-" + i, i -> "v"))),
          createKeyedShape(
              "per header, in 50 tiers",
              IntStream.range(0, 50)
                  .mapToObj(i -> "t%d { keys = [\"client-1%02d*\"], rate = RATE }".formatted(i, i))
                  .collect(Collectors.joining(", ", "header.X-Client, tiers { ", " }")),
              RequestShape::getItemPath,
              Map.of()),
          createKeyedShape(
              "per cookie, the last of 40",
              "cookie.name39",
              RequestShape::getItemPath,
              Map.of("Cookie", QUERY_PARAMETERS.replace("&", "; "))),
          createKeyedShape(
              "per query parameter, the last of 40",
              "query.name39",
              i -> "/api/items?" + QUERY_PARAMETERS,
              Map.of()),
          createSingleRuleShape(
              "a path of 2 KB", "limit = RATE", i -> "/api" + "/segment".repeat(256), Map.of()),
          createSingleRuleShape(
              "a path with an escape",
              "limit = RATE",
              i -> "/api/files/annual%20report/" + i,
              Map.of()),
          createSingleRuleShape(
              "a path of 2 KB with escapes",
              "limit = RATE",
              i -> "/api" + "/caf%C3%A9".repeat(205),
              Map.of()));

  private static RequestShape createPerServiceShape(String name, int ruleCount) {
    return new RequestShape(
        name,
        ruleCount,
        RequestShape::formatServiceRule,
        i -> OkServer.getServicePath(i % ruleCount) + "/items/42",
        Map.of());
  }

  private static String getItemPath(int index) {
    return "/api/items/" + index;
  }

  private static String formatServiceRule(int index) {
    return "inbound = \"" + OkServer.getServicePath(index) + "/**\", limit = RATE";
  }

  private static RequestShape createKeyedShape(
      String name, String key, IntFunction<String> uriGenerator, Map<String, String> headers) {
    return createSingleRuleShape(
        name, "limit { rate = RATE, per = " + key + " }", uriGenerator, headers);
  }

  private static RequestShape createSingleRuleShape(
      String name, String guards, IntFunction<String> uriGenerator, Map<String, String> headers) {
    return new RequestShape(name, 1, i -> ALL_PATHS + guards, uriGenerator, headers);
  }
}
