package dev.weir.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.harness.Jdk;
import dev.weir.harness.Jvm;
import dev.weir.harness.Libraries;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Kotlin {@code suspend} function is invoked again at each resumption, with null arguments. Only
 * its first invocation is a call.
 */
class KotlinSuspendIT extends SafetySuite {
  private static final String KOTLIN_VERSION = "2.4.21";

  private static URL[] classPath;

  @BeforeAll
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  static void compileFixture(@TempDir Path directory) throws Exception {
    Path source = directory.resolve("Billing.kt");
    try (InputStream resource = KotlinSuspendIT.class.getResourceAsStream("Billing.kt")) {
      Files.copy(resource, source);
    }
    Path outputDirectory = directory.resolve("classes");
    Path standardLibrary =
        Libraries.resolveFile("org.jetbrains.kotlin:kotlin-stdlib:" + KOTLIN_VERSION);
    Libraries compilerLibraries =
        Libraries.of("org.jetbrains.kotlin:kotlin-compiler-embeddable:" + KOTLIN_VERSION);
    String compilerClassPath = Libraries.toClassPath(List.of(compilerLibraries));
    try (Jvm compiler =
        Jvm.start(
            Jdk.JDK_25,
            directory,
            "--sun-misc-unsafe-memory-access=allow",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            compilerClassPath,
            "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
            "-no-stdlib",
            "-no-reflect",
            "-jvm-target",
            "25",
            "-classpath",
            standardLibrary.toString(),
            "-d",
            outputDirectory.toString(),
            source.toString())) {
      assertThat(compiler.awaitExitStatus()).as(compiler.err::getText).isZero();
    }
    classPath = new URL[] {outputDirectory.toUri().toURL(), standardLibrary.toUri().toURL()};
  }

  static List<String> listMethodPatterns() {
    return List.of(
        "BillingKt.charge",
        "FinalBilling.charge",
        "OpenBilling.charge",
        "OpenBilling.*",
        "Billing.charge");
  }

  /** Calls the function of {@code pattern} once per tenant under {@code guards}. Returns events. */
  @SuppressWarnings("unchecked")
  private static List<String> charge(String pattern, String guards, List<String> tenants)
      throws Exception {
    loadRules("method = \"com.example.billing." + pattern + "\"\n" + guards);
    String type = pattern.substring(0, pattern.indexOf('.'));
    URL[] urls = classPath;
    return call(() -> {
      try (var loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
        Object driver =
            loader.loadClass("com.example.billing.BillingDriver").getConstructor().newInstance();
        return ((BiFunction<String, List<String>, List<String>>) driver).apply(type, tenants);
      }
    });
  }

  @ParameterizedTest
  @MethodSource("listMethodPatterns")
  void limitDoesNotCountResumptions(String pattern) throws Exception {
    List<String> tenants = IntStream.range(0, 20).mapToObj(index -> "tenant-" + index).toList();

    List<String> events = charge(pattern, "limit { rate = 5/h, per = arg.0 }", tenants);

    assertThat(events).filteredOn(event -> event.endsWith(" credited")).hasSize(20);
    assertThat(events).filteredOn(event -> event.endsWith(" charged")).hasSize(20);
  }

  @ParameterizedTest
  @MethodSource("listMethodPatterns")
  void limitRejectsExcessCallBeforeItStarts(String pattern) throws Exception {
    List<String> events = charge(pattern, "limit = 1/h", List.of("first", "second"));

    assertThat(events)
        .containsExactly(
            "first debited",
            "second RejectedExecutionException",
            "first credited",
            "first charged");
  }

  @ParameterizedTest
  @ValueSource(strings = {RETRY, FALLBACK, "breaker { consecutive-failures = 1, open-for = 30s }"})
  void failureAfterResumptionAffectsOnlyItsOwnCall(String guard) throws Exception {
    List<String> events = charge("FinalBilling.charge", guard, List.of("failing", "other"));

    assertThat(events)
        .containsExactly(
            "failing debited",
            "other debited",
            "failing IllegalStateException",
            "other credited",
            "other charged");
  }
}
