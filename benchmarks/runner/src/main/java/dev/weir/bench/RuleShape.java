package dev.weir.bench;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A family of rule patterns, with a request that targets each. The requests of an adversarial shape
 * are 8 KB long and match no rule.
 */
record RuleShape(
    String name,
    boolean isAdversarial,
    IntFunction<String> patternGenerator,
    IntFunction<String> requestGenerator) {
  private static final int LONG_PATH_LENGTH = 8192;

  /**
   * The path's digits match the prefixes of thousands of rules, each of which then tries thirty
   * wildcards without matching.
   */
  static final RuleShape WORST_CASE =
      createAdversarial(
          "8 KB against 32 wildcards a rule",
          i -> "/*" + i + "*0".repeat(30) + "*x",
          RuleShape::createDigitPath);

  static final List<RuleShape> ALL =
      List.of(
          createTypical(
              "distinct literals",
              i -> "/api/" + createSegment(i),
              i -> "/api/" + createSegment(i)),
          createTypical(
              "services and operations",
              i -> createOperationPath(i, "/") + "/**",
              i -> createOperationPath(i, "/") + "/42"),
          createTypical(
              "wildcards in the middle",
              i -> "/api/*" + createOperationPath(i, "/{id}/"),
              i -> "/api/v2" + createOperationPath(i, "/42/")),
          createTypical("suffixes", i -> "/**.ext" + i, i -> "/static/files/report.ext" + i),
          createTypical(
              "hosts",
              i -> createSegment(i) + ".example.com",
              i -> createSegment(i) + ".example.com/v1/items"),
          createTypical(
              "wildcard hosts",
              i -> "*." + createSegment(i) + ".example.com",
              i -> "eu." + createSegment(i) + ".example.com/v1/items"),
          createAdversarial(
              "8 KB of escapes and dot segments",
              i -> "/api/" + createSegment(i),
              () -> repeatToLongPath("/%61;p/%2e%2e/b")),
          createAdversarial(
              "8 KB of near suffixes", i -> "/**.ext" + i, () -> repeatToLongPath("/a.ext1x")),
          WORST_CASE);

  private static RuleShape createTypical(
      String name, IntFunction<String> patternGenerator, IntFunction<String> requestGenerator) {
    return new RuleShape(name, false, patternGenerator, requestGenerator);
  }

  private static RuleShape createAdversarial(
      String name, IntFunction<String> patternGenerator, Supplier<String> pathSupplier) {
    return new RuleShape(name, true, patternGenerator, i -> pathSupplier.get());
  }

  boolean isOutbound() {
    return !patternGenerator.apply(0).startsWith("/");
  }

  private static String createOperationPath(int index, String separator) {
    return "/" + createSegment(index / 100) + separator + createSegment(index % 100);
  }

  /** Returns six letters or digits that are distinct for each {@code index}. */
  private static String createSegment(int index) {
    return Long.toString((index + 1) * 0x9E3779B1L % (1L << 30) + (1L << 30), 36);
  }

  private static String repeatToLongPath(String part) {
    return part.repeat(LONG_PATH_LENGTH / part.length());
  }

  private static String createDigitPath() {
    return new SplittableRandom(1)
        .ints(LONG_PATH_LENGTH - 1, 0, 10)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining("", "/", ""));
  }
}
