package dev.weir.host;

import dev.weir.harness.Jdk;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Marks a parameterized test that takes a {@link Jdk}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(allowZeroInvocations = true)
@ArgumentsSource(OnJdks.JdkArgumentsProvider.class)
@interface OnJdks {
  /** The JDKs that are always tested. */
  Jdk[] value() default {};

  /** The JDKs that the {@code soak} profile adds. */
  Jdk[] soak() default {};

  final class JdkArgumentsProvider extends AnnotationBasedArgumentsProvider<OnJdks> {
    @Override
    protected Stream<Arguments> provideArguments(
        ParameterDeclarations parameters, ExtensionContext context, OnJdks jdks) {
      Stream<Jdk> soakJdks = Boolean.getBoolean("soak") ? Stream.of(jdks.soak()) : Stream.empty();
      return Stream.concat(Stream.of(jdks.value()), soakJdks).map(Arguments::of);
    }
  }
}
