package dev.weir;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.Slice;
import dev.weir.guard.GuardType;
import java.lang.module.ModuleFinder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayeringTest {
  record Layer(String name, boolean usesLayersBelow, List<String> libraries) {
    String getPackagePattern() {
      return "dev.weir." + name + "..";
    }
  }

  /**
   * Ordered from the top layer down. A package may use the packages after it and its listed
   * libraries.
   */
  private static final List<Layer> LAYERS =
      List.of(
          createJdkOnlyLayer("launch"),
          createLayer("boot"),
          createLayer("cli", "picocli..", "net.bytebuddy.agent..", "com.grack.nanojson.."),
          createLayer("admin", "io.prometheus..", "org.apache.hc.core5..", "com.grack.nanojson.."),
          createLayer("adapter"),
          createLayer("weave", "net.bytebuddy.."),
          createLayer("config", "com.typesafe.config..", "com.grack.nanojson.."),
          createLayer("redis", "redis.clients.."),
          createLayer("engine"),
          createLayer("discovery"),
          createLayer("guard"),
          // Below the rest of config, so that each guard type can read its own settings.
          createLayer("config.reader", "com.typesafe.config.."),
          createLayer("config.hocon", "com.typesafe.config.."),
          createJdkOnlyLayer("rule"),
          createLayer("net", "org.apache.hc.core5.."),
          createLayer("time"),
          createLayer("event", "org.slf4j.."),
          createJdkOnlyLayer("bridge"));

  /** The libraries that each adapter's {@code typed} package is compiled against. */
  private static final Map<String, List<String>> TYPED_ADAPTER_LIBRARIES =
      Map.of(
          "servlet", List.of("javax.servlet.."),
          "okhttp", List.of("okhttp3..", "okio..", "com.squareup.okhttp.."),
          "apache",
              List.of("org.apache.http..", "org.apache.hc..", "org.apache.commons.httpclient.."));

  private static final String[] TARGET_PACKAGES = {
    "dev.weir.engine.http..", "dev.weir.engine.jdbc..", "dev.weir.engine.method.."
  };

  private static final String TYPED_PACKAGES = "dev.weir..typed..";

  private static final String ADAPTER_SPI = "dev.weir.adapter.spi..";

  private static final Set<String> JDK_PACKAGES =
      ModuleFinder.ofSystem().findAll().stream()
          .flatMap(module -> module.descriptor().packages().stream())
          .collect(Collectors.toSet());

  private static final JavaClasses WEIR_CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.weir");

  private static Layer createLayer(String name, String... libraries) {
    return new Layer(name, true, List.of(libraries));
  }

  private static Layer createJdkOnlyLayer(String name) {
    return new Layer(name, false, List.of());
  }

  @Test
  void everyPackageBelongsToALayer() {
    classes()
        .should()
        .resideInAnyPackage(LAYERS.stream().map(Layer::getPackagePattern).toArray(String[]::new))
        .check(WEIR_CLASSES);
  }

  @ParameterizedTest
  @FieldSource("LAYERS")
  void dependsOnlyOnJdkListedLibrariesAndLowerLayers(Layer layer) {
    checkDependencies(
        JavaClass.Predicates.resideInAPackage(layer.getPackagePattern())
            .and(JavaClass.Predicates.resideOutsideOfPackage(TYPED_PACKAGES)),
        layer,
        layer.libraries);
  }

  @Test
  void typedAdapterDependsOnlyOnJdkOwnLibraryAndLowerLayers() {
    TYPED_ADAPTER_LIBRARIES.forEach((adapter, libraries) ->
        checkDependencies(
            JavaClass.Predicates.resideInAPackage(getTypedPackagePattern(adapter)),
            createLayer("adapter"),
            libraries));
  }

  @Test
  void everyTypedPackageListsItsLibraries() {
    classes()
        .that()
        .resideInAPackage(TYPED_PACKAGES)
        .should()
        .resideInAnyPackage(
            TYPED_ADAPTER_LIBRARIES.keySet().stream()
                .map(LayeringTest::getTypedPackagePattern)
                .toArray(String[]::new))
        .check(WEIR_CLASSES);
  }

  /** The agent's class loader cannot link a typed class, because it does not see the library. */
  @Test
  void onlyTypedClassesDependOnTypedClasses() {
    classes()
        .that()
        .resideInAPackage(TYPED_PACKAGES)
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage(TYPED_PACKAGES)
        .check(WEIR_CLASSES);
  }

  private static String getTypedPackagePattern(String adapter) {
    return "dev.weir.adapter." + adapter + "..typed..";
  }

  private static void checkDependencies(
      DescribedPredicate<JavaClass> selection, Layer layer, List<String> libraries) {
    int index = LAYERS.indexOf(layer);
    String[] allowed =
        Stream.of(
                LAYERS.subList(index, layer.usesLayersBelow ? LAYERS.size() : index + 1).stream()
                    .map(Layer::getPackagePattern),
                libraries.stream(),
                Stream.of("org.jspecify.."))
            .flatMap(names -> names)
            .toArray(String[]::new);
    classes()
        .that(selection)
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(allowed)
                .or(
                    describe(
                        "are the JDK's", type -> JDK_PACKAGES.contains(type.getPackageName()))))
        .allowEmptyShould(true)
        .check(WEIR_CLASSES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "guard", "rule", "config", "cli", "admin", "weave"})
  void subpackagesHaveNoCycle(String layerName) {
    slices()
        .matching("dev.weir.(**)")
        .that(
            describe(
                "are in " + layerName,
                (Slice slice) -> (slice.getNamePart(1) + ".").startsWith(layerName + ".")))
        .should()
        .beFreeOfCycles()
        .check(WEIR_CLASSES);
  }

  /** The core is every package of the engine that is not a target type's own. */
  @Test
  void engineCoreNamesNoHttpOrJdbcType() {
    noClasses()
        .that()
        .resideInAPackage("dev.weir.engine..")
        .and()
        .resideOutsideOfPackages(TARGET_PACKAGES)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(TARGET_PACKAGES)
                .or(
                    JavaClass.Predicates.resideInAnyPackage(
                        "java.sql..", "javax.sql..", "java.net.."))
                .or(
                    describe(
                        "are named after HTTP or JDBC",
                        type -> type.getName().matches(".*(Http|Url|Route|Jdbc|Sql).*"))))
        .check(WEIR_CLASSES);
  }

  /** Registering a type is the only way to make the engine and the reader use it. */
  @Test
  void onlyRegistryNamesGuardTypes() {
    classes()
        .that()
        .areAssignableTo(GuardType.class)
        .and()
        .doNotHaveFullyQualifiedName(GuardType.class.getName())
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("dev.weir.guard.registry")
        .check(WEIR_CLASSES);
  }

  @Test
  void adaptersDoNotDependOnEachOther() {
    slices()
        .matching("dev.weir.adapter.(*)..")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(alwaysTrue(), JavaClass.Predicates.resideInAPackage(ADAPTER_SPI))
        .check(WEIR_CLASSES);
  }

  @Test
  void sharedAdapterCodeDependsOnNoAdapter() {
    classes()
        .that()
        .resideInAPackage(ADAPTER_SPI)
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideOutsideOfPackage("dev.weir.adapter..")
                .or(JavaClass.Predicates.resideInAPackage(ADAPTER_SPI)))
        .check(WEIR_CLASSES);
  }
}
