package dev.weir.rule.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.http.InboundTarget;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.method.MethodTarget;
import dev.weir.rule.RuleSelector;
import dev.weir.rule.StubRoute;
import dev.weir.rule.TargetType;
import dev.weir.rule.match.CallPattern;
import dev.weir.rule.match.GlobSet;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.JdbcPattern;
import dev.weir.rule.match.MethodPattern;
import dev.weir.rule.match.MethodSignature;
import dev.weir.rule.match.SqlNormalizer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RuleIndexTest {
  private final HttpRuleIndex<String> httpIndex = new HttpRuleIndex<>();
  private final JdbcRuleIndex<String> jdbcIndex = new JdbcRuleIndex<>();

  private void addInboundRule(String name, List<CallPattern> patterns, List<CallPattern> except) {
    httpIndex.add(createSelector(InboundTarget.INSTANCE, patterns, except), name);
  }

  private void addJdbcRule(
      String name,
      List<CallPattern> patterns,
      List<CallPattern> except,
      boolean onConnect,
      String... sql) {
    GlobSet statements = sql.length == 0 ? null : SqlNormalizer.compilePatterns(List.of(sql));
    jdbcIndex.add(
        new RuleSelector(JdbcTarget.INSTANCE, patterns, except, onConnect, statements, null, null),
        name);
  }

  private static RuleSelector createSelector(
      TargetType target, List<CallPattern> patterns, List<CallPattern> except) {
    return new RuleSelector(target, patterns, except, false, null, null, null);
  }

  private static List<CallPattern> parseMethods(String... texts) {
    return Stream.of(texts).<CallPattern>map(MethodPattern::new).toList();
  }

  private static List<CallPattern> parsePaths(String... texts) {
    return Stream.of(texts).<CallPattern>map(HttpPattern::parseInbound).toList();
  }

  private static List<CallPattern> parseJdbcUrls(String... texts) {
    return Stream.of(texts).<CallPattern>map(JdbcPattern::new).toList();
  }

  private Stream<String> findInbound(String path) {
    return httpIndex.find(StubRoute.ofInbound("GET", path)).stream()
        .map(entry -> entry.value + " " + entry.pattern);
  }

  @Test
  void returnsEachRuleOnceInOrderWithFirstMatchingPattern() {
    addInboundRule("z", parsePaths("POST /a/b", "/a/{id}", "/a/b", "/**"), List.of());
    addInboundRule("y", parsePaths("/a/b"), List.of());
    addInboundRule("x", parsePaths("/**", "/a/*"), parsePaths("/a/c"));
    addInboundRule("w", parsePaths("/a/b"), List.of());
    assertThat(findInbound("/a/b")).containsExactly("z /a/{id}", "y /a/b", "x /**", "w /a/b");
    assertThat(findInbound("/a/c")).containsExactly("z /a/{id}");
  }

  @Test
  void lookupDoesNotModifyIndex() {
    addInboundRule("a", parsePaths("/*"), parsePaths("/a"));
    addInboundRule("b", parsePaths("/*"), List.of());
    assertThat(findInbound("/a")).containsExactly("b /*");
    assertThat(findInbound("/b")).containsExactly("a /*", "b /*");
  }

  @Test
  void matchesOutboundHostsExceptExclusions() {
    httpIndex.add(
        createSelector(
            OutboundTarget.INSTANCE,
            List.of(HttpPattern.parseOutbound("*")),
            List.of(HttpPattern.parseOutbound("b"))),
        "out");
    assertThat(httpIndex.find(new StubRoute("GET", "http", "a", 80, "/")))
        .extracting(entry -> entry.value)
        .containsExactly("out");
    assertThat(httpIndex.find(new StubRoute("GET", "http", "b", 80, "/"))).isEmpty();
  }

  @Test
  void matchesMethodByAnySignatureExceptExclusions() {
    MethodRuleIndex<String> index = new MethodRuleIndex<>();
    TargetType target = MethodTarget.INSTANCE;
    index.add(createSelector(target, parseMethods("a.Api.get", "a.*.*"), List.of()), "z");
    index.add(createSelector(target, parseMethods("a.Impl.*"), parseMethods("a.Api.get")), "y");
    index.add(createSelector(target, parseMethods("a.Impl.get"), List.of()), "x");
    MethodSignature declared = new MethodSignature("a.Impl", "get", List.of());
    MethodSignature inherited = new MethodSignature("a.Api", "get", List.of());
    assertThat(index.find(List.of(declared))).containsExactly("z", "y", "x");
    assertThat(index.find(List.of(declared, inherited))).containsExactly("z", "x");
  }

  @Test
  void matchesStatementsAndConnections() {
    addJdbcRule(
        "reports",
        parseJdbcUrls("jdbc:h2:*", "*:a"),
        List.of(),
        false,
        "select *",
        "* from report");
    addJdbcRule("all", parseJdbcUrls("*"), parseJdbcUrls("*:b"), false);
    addJdbcRule("pool", parseJdbcUrls("jdbc:h2:*"), parseJdbcUrls("*:b"), true);
    assertThat(jdbcIndex.findForStatement("jdbc:h2:a", "/* x */ SELECT 1\nFROM report"))
        .containsExactly("reports", "all");
    assertThat(jdbcIndex.findForStatement("jdbc:h2:a", "commit")).containsExactly("all");
    assertThat(jdbcIndex.findForStatement("jdbc:h2:a", null)).containsExactly("all");
    assertThat(jdbcIndex.findForStatement("jdbc:h2:b", "select 1")).containsExactly("reports");
    assertThat(jdbcIndex.findForStatement("jdbc:h2:b", null)).isEmpty();
    assertThat(jdbcIndex.findForConnect("jdbc:h2:a")).containsExactly("pool");
    assertThat(jdbcIndex.findForConnect("jdbc:h2:b")).isEmpty();
  }
}
