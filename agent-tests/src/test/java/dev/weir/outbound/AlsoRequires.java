package dev.weir.outbound;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test that combines capabilities. It runs in suites that implement all the contracts. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface AlsoRequires {
  Class<? extends AdmissionContract>[] value();
}
