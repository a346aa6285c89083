package dev.weir.rule;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.weir.rule.value.ValueObject;
import dev.weir.testing.TestRules;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A reload replaces a rule only if it differs by {@code equals}. */
class RuleEqualityTest {
  /** Contains every class of spec, and two different values for each field that holds a spec. */
  private static final String RULES =
      """
      trusted-proxies = []
      rules {
        a {
          inbound = /a, except = /b, when.header.Token = c, unless.ip = 1.1.1.1
          limit { rate = 5/s, wait = 2s, per = query.key, tiers.t { keys = k, rate = 7/s } }
          concurrency { max = 4, per = path }
          breaker { failure-rate = 10%, per = path }
          failure { statuses = 500, exceptions = a.B, headers.E = e, ignore = [404, a.C] }
          fallback { status = 200, body = x, headers.X-Source = fallback }
        }
        b {
          outbound = b, when.inbound = /a, breaker = on, retry = 2, fallback.url = "http://c"
          fault { error = true, until = "2020-01-01T00:00:00Z" }
        }
        c { outbound = c, concurrency = auto, fallback.last-good = 1h }
        d {
          jdbc = "jdbc:h2:*", sql = "select *"
          concurrency { max = auto, shed-first = "select 1", shed-last = "jdbc:h2:mem:*" }
        }
        e { method = "a.B.c", limit = 1/s, fallback.value = 1 }
        f { method = "a.B.d", limit = 1/s, fallback.method = "a.B.e" }
        g { method = "a.B.f", limit = 1/s, fallback.throw = "a.E" }
        h { outbound = h, limit = 1/s, fallback.status = 503 }
      }
      """;

  /** The fields that a constructor computes from the compared fields. */
  private static final Set<String> DERIVED_FIELDS =
      Set.of(
          "AttributeKey.argumentIndex",
          "CallMatcher.routes",
          "GlobSet.trie",
          "HttpPatterns.index",
          "IpRange.base",
          "IpRange.highMask",
          "IpRange.lowMask",
          "JdbcPattern.glob",
          "MethodPattern.nameGlob",
          "MethodPattern.namePattern",
          "MethodPattern.parameterPatterns",
          "MethodPattern.typeGlob",
          "MethodPattern.typePattern",
          "PartitionSpec.tierNumbersByKey",
          "PathPattern.glob",
          "PathPattern.segments");

  private final List<Rule> rules = TestRules.parseFile(RULES).rules;

  @Test
  void sourceLocationsAreIgnored() {
    List<Rule> movedRules = TestRules.parseFile("# comment\n\n" + RULES.replace(", ", ",\n")).rules;
    assertThat(movedRules).isEqualTo(rules).hasSameHashCodeAs(rules);
  }

  @Test
  void caseOfFallbackHeaderNameIsCompared() {
    assertThat(TestRules.parseFile(RULES.replace("X-Source", "x-source")).rules)
        .isNotEqualTo(rules);
  }

  @Test
  void sampleRulesContainEveryValueClass() {
    List<String> valueClasses =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.weir")
                .stream()
                .filter(type -> type.isAssignableTo(ValueObject.class))
                .filter(type -> !type.getModifiers().contains(JavaModifier.ABSTRACT))
                .map(JavaClass::getName)
                .toList();
    assertThat(collectSpecs(rules))
        .map(spec -> spec.getClass().getName())
        .containsAll(valueClasses);
  }

  @Test
  void everyFieldIsCompared() throws IllegalAccessException {
    List<Object> specs = collectSpecs(rules);
    List<Object> copies = collectSpecs(TestRules.parseFile(RULES).rules);
    Set<Class<?>> checkedClasses = new HashSet<>();
    for (int i = 0; i < specs.size(); i++) {
      Object spec = specs.get(i);
      Object copy = copies.get(i);
      assertThat(copy).isEqualTo(spec).hasSameHashCodeAs(spec);
      // A constant, such as QueueSpec.NONE, has no copy to modify.
      if (copy != spec) {
        checkedClasses.add(spec.getClass());
        for (Field field : listComparedFields(spec.getClass())) {
          Object value = field.get(copy);
          field.set(copy, createDifferentValue(field.getType(), value, specs));
          assertThat(copy).as("after changing %s", field).isNotEqualTo(spec);
          field.set(copy, value);
        }
      }
    }
    assertThat(specs).allMatch(spec -> checkedClasses.contains(spec.getClass()));
  }

  /** Returns the specs that are reachable from {@code rules}, in depth-first order. */
  private static List<Object> collectSpecs(List<Rule> rules) {
    List<Object> specs = new ArrayList<>();
    addSpecs(rules, specs);
    return specs;
  }

  private static void addSpecs(Object value, List<Object> specs) {
    switch (value) {
      case null -> {}
      case TargetType _, Enum<?> _ -> {}
      case Collection<?> items -> items.forEach(item -> addSpecs(item, specs));
      case Map<?, ?> map -> addSpecs(List.of(map.keySet(), map.values()), specs);
      case Object _ when value.getClass().getName().startsWith("dev.weir.") -> {
        specs.add(value);
        listComparedFields(value.getClass())
            .forEach(field -> addSpecs(readField(field, value), specs));
      }
      default -> {}
    }
  }

  private static Object readField(Field field, Object spec) {
    try {
      return field.get(spec);
    } catch (IllegalAccessException e) {
      throw new LinkageError("cannot read " + field, e);
    }
  }

  private static List<Field> listComparedFields(Class<?> specClass) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = specClass; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && !DERIVED_FIELDS.contains(type.getSimpleName() + "." + field.getName())) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    }
    return fields;
  }

  private static Object createDifferentValue(Class<?> type, Object value, List<Object> specs) {
    return switch (value) {
      case Boolean flag -> !flag;
      case Integer number -> number + 1;
      case Long number -> number + 1;
      case Double number -> number + 1;
      case byte[] bytes -> new byte[bytes.length + 1];
      case null, default ->
          Stream.concat(
                  Stream.of(
                      "other",
                      List.of("other"),
                      Set.of("other"),
                      Map.of("other", "other"),
                      BitSet.valueOf(new long[] {1}),
                      URI.create("http://other")),
                  Stream.concat(
                      specs.stream(),
                      type.isEnum()
                          ? Stream.of(type.getEnumConstants())
                          : specs.stream()
                              .filter(Rule.class::isInstance)
                              .map(rule -> ((Rule) rule).selector.target)))
              .filter(candidate -> type.isInstance(candidate) && !candidate.equals(value))
              .findFirst()
              .orElse(null);
    };
  }
}
